//! Colours for the terminal.

use anstyle::{AnsiColor, Style};

use crate::findings::Status;
use crate::policy::Level;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GUTTER: Style = AnsiColor::BrightBlue.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::BrightRed.on_default().bold();

pub fn of_level(level: Level) -> Style {
    if level == Level::Error { BAD } else { DOUBTFUL }
}

pub fn of_status(status: Status) -> Style {
    match status {
        Status::Passed => GOOD,
        Status::Failed => BAD,
        Status::Skipped => DOUBTFUL,
    }
}
