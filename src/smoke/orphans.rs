//! Descendants that left their process group, as daemons do. Linux can hand them to this process.

use rustix::process::{self, Pid, Signal, WaitOptions};

/// Ends them when it drops.
pub struct Orphans {
    /// The children of the shell that this process replaced, such as `>(tee log)`.
    spared: Vec<Pid>,
}

impl Orphans {
    pub fn adopt() -> Self {
        // Where this is refused, process groups still end all but daemons.
        let _ = process::set_child_subreaper(Some(process::getpid()));
        Self { spared: children().collect() }
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        // As each ends, its own children become this process's.
        while let Some(child) = children().find(|child| !self.spared.contains(child)) {
            let ended = process::kill_process(child, Signal::KILL)
                .and_then(|()| process::waitpid(Some(child), WaitOptions::empty()));
            self.spared.extend(ended.is_err().then_some(child));
        }
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let own = std::process::id().to_string();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = std::fs::read(entry.path().join("stat")).ok()?;
        // The program's name, in parentheses, is followed by the state and the parent.
        let after_name = status.rsplit(|&byte| byte == b')').next()?;
        (str::from_utf8(after_name).ok()?.split_whitespace().nth(1)? == own).then_some(pid)
    })
}
