//! When things were read, in a form that another process can compare.

use std::{
    sync::Mutex,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::client::unpoisoned;

/// A time since 1970. The default is before all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Moment(u64);

impl Moment {
    fn at(since_1970: Duration) -> Self {
        Self(since_1970.as_micros() as u64)
    }

    pub fn seconds(self) -> i64 {
        Duration::from_micros(self.0).as_secs() as i64
    }

    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

/// Each of its moments is later than the last. It goes by whichever clock has moved further, since
/// the wall clock can be set back, and the steady one stops while a laptop sleeps.
pub(super) struct Clock {
    started: (Duration, Instant),
    last: Mutex<Moment>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { started: (wall_clock(), Instant::now()), last: Mutex::default() }
    }
}

impl Clock {
    pub fn now(&self) -> Moment {
        let steady = self.started.0 + self.started.1.elapsed();
        let mut last = unpoisoned(&self.last);
        *last = Moment::at(steady.max(wall_clock())).max(Moment(last.0 + 1));
        *last
    }
}

fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
