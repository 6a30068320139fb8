//! A progress bar for the runs that last long enough to need one.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::output;
use crate::archive::limits::show_size;
use crate::index::Index;

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Does `work`, which calls its argument after each of `steps` steps.
pub fn track<T>(label: &str, steps: usize, work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
    track_fetching(label, steps, None, work)
}

/// The same, showing how much has come from an index.
pub fn track_fetching<T>(
    label: &str,
    steps: usize,
    index: Option<&Index>,
    work: impl FnOnce(&(dyn Fn() + Sync)) -> T,
) -> T {
    if output::is_quiet() || !std::io::stderr().is_terminal() {
        return work(&|| {});
    }
    let (stepped, progress) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || draw(label, steps, index, &progress));
        // The drawing stops when this is dropped, and the sender with it.
        let step = move || stepped.send(()).unwrap_or_default();
        work(&step)
    })
}

fn draw(label: &str, steps: usize, index: Option<&Index>, progress: &mpsc::Receiver<()>) {
    let bar = ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden());
    let mut is_shown = false;
    loop {
        match progress.recv_timeout(TICK) {
            Ok(()) => bar.inc(1),
            Err(RecvTimeoutError::Timeout) => bar.tick(),
            Err(RecvTimeoutError::Disconnected) => return bar.finish_and_clear(),
        }
        bar.set_prefix(index.map(|index| show_size(index.bytes_received())).unwrap_or_default());
        if !is_shown && bar.elapsed() >= DELAY {
            let style =
                ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len} {elapsed} {prefix}");
            bar.set_style(style.expect("the template is valid").progress_chars("=> "));
            bar.set_message(label.to_owned());
            bar.set_draw_target(ProgressDrawTarget::stderr());
            is_shown = true;
        }
    }
}
