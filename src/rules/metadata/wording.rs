//! What the rules that word the readers' defects share.

use crate::findings::Problem;
use crate::member::file_name;
use crate::packaging::defect::{Located, TextFault};

/// `word` is given the defect and the name of the file that it is in.
pub fn worded<T>(found: &Located<T>, word: impl FnOnce(&T, &str) -> Problem) -> Problem {
    let Located { defect, member, line } = found;
    let defect = word(defect, file_name(member.as_deref().unwrap_or_default()));
    Located { defect, member: member.clone(), line: line.clone() }.into()
}

pub fn text(fault: TextFault, file: &str) -> Problem {
    const PLAIN: &str = "write it as UTF-8 without a byte order mark";
    let (what, help) = match fault {
        TextFault::ByteOrderMark => {
            ("starts with a byte order mark, which Python reads as text".into(), PLAIN)
        }
        TextFault::NotUtf8 => ("is not valid UTF-8".into(), PLAIN),
        TextFault::TooLong(most) => (
            format!("has more than {most} lines and items, which is too many to read"),
            "check the tool that wrote it",
        ),
    };
    Problem::new(file, format!("`{file}` {what}")).help(help)
}
