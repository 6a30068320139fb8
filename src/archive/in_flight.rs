//! Bounds the large members that the whole process holds at once, whatever the number of threads.
//!
//! A syntax tree takes up to a hundred times the bytes of its source.

use std::sync::{Condvar, Mutex, PoisonError};

use super::Want;
use super::limits::MIB;

/// The bytes that may be held at once. A larger member has all of it to itself.
pub const ROOM: u64 = 2 * MIB;
/// Members up to this size take no turn.
const SMALL: u64 = 128 << 10;

static TAKEN: Mutex<u64> = Mutex::new(0);
static FREED: Condvar = Condvar::new();

/// Room for one member, until it is dropped. Its holder must not wait for the pool.
pub struct Turn(u64);

impl Turn {
    pub fn wait(want: Want, size: u64) -> Option<Self> {
        (want == Want::Whole && size > SMALL).then(|| {
            let share = size.min(ROOM);
            let taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
            let waited = FREED.wait_while(taken, |taken| *taken + share > ROOM);
            *waited.unwrap_or_else(PoisonError::into_inner) += share;
            Self(share)
        })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *TAKEN.lock().unwrap_or_else(PoisonError::into_inner) -= self.0;
        FREED.notify_all();
    }
}
