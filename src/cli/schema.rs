use super::{Verdict, output};
use crate::{policy, rules};

pub fn run() -> Verdict {
    output::print(|out| writeln!(out, "{:#}", policy::schema(&rules::names())))?;
    Ok(true)
}
