//! The pool of threads, sized so that it fits where address space is limited.

use std::num::NonZeroUsize;

/// A deep syntax tree gets a stack of its own, so this need not hold one.
const STACK_SIZE: usize = 8 << 20;
/// A thread may come to hold a large syntax tree, and a stack for the deepest.
const ADDRESS_SPACE_OF_A_THREAD: u64 = 256 << 20;

/// The allocator reserves 1 GiB before `main`, and glibc 64 MiB for each thread, which under a limit
/// may leave nothing. Only variables are read early enough to change that, so the process starts again.
pub fn limit_reservations() {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::process::CommandExt;
        use std::{env, process};

        const RESERVE: &str = "MIMALLOC_ARENA_RESERVE";
        if address_space().is_some()
            && env::var_os(RESERVE).is_none()
            && let Ok(program) = env::current_exe()
        {
            // It returns only if it fails, and most limits leave room as it is.
            let _ = process::Command::new(program)
                .args(env::args_os().skip(1))
                .envs([(RESERVE, "32MiB"), ("MALLOC_ARENA_MAX", "1")])
                .exec();
        }
    }
}

pub fn start(jobs: Option<NonZeroUsize>) -> anyhow::Result<()> {
    let mut threads = jobs.map_or(0, NonZeroUsize::get);
    if let Some(limit) = address_space() {
        let affordable = usize::try_from(limit / ADDRESS_SPACE_OF_A_THREAD).unwrap_or(usize::MAX);
        let wanted = jobs.or_else(|| std::thread::available_parallelism().ok());
        threads = wanted.map_or(1, NonZeroUsize::get).min(affordable).max(1);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
    Ok(pool.build_global()?)
}

/// What `ulimit -v` allows, in bytes.
fn address_space() -> Option<u64> {
    cfg_select! {
        target_os = "linux" => rustix::process::getrlimit(rustix::process::Resource::As).current,
        _ => None,
    }
}
