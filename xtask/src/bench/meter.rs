//! What processes cost, as Linux reports it, and rounds in which contestants take turns.

use std::{
    fs,
    process::{Command, Output},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
pub use system::{OneCore, cpu_ms};

use super::table::Rounds;
use crate::{
    client::{self, Client},
    tour::Step,
};

/// Lets a server finish what it does after it has replied.
const SETTLING: Duration = Duration::from_micros(300);

/// The most memory that a process has held, in MiB.
pub fn peak_mib(pid: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kib = line.context("the process has ended")?.trim_end_matches("kB").trim();
    Ok(kib.parse::<f64>()? / 1024.0)
}

/// Runs a command that must succeed. Returns its CPU time in ms, and what it printed.
pub fn command_ms(command: &mut Command) -> Result<(f64, String)> {
    let before = system::children_ms()?;
    let Output { status, stdout, stderr } =
        command.output().with_context(|| format!("cannot run {command:?}"))?;
    let spent = system::children_ms()? - before;
    ensure!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    Ok((spent, String::from_utf8(stdout)?))
}

/// Takes a step that must succeed, and approves it if it is held. Returns its server's CPU time
/// for both in ms, and the checked result.
pub async fn request_ms(client: &Client, step: &Step) -> Result<(f64, Value)> {
    let before = cpu_ms(client.pid()?)?;
    let mut result = client.request(&step.method, &step.params).await;
    if let Some(arguments) = result.as_ref().err().and_then(client::held) {
        result = client.call("approve", arguments).await;
    }
    let result = result.context(step.label.clone())?;
    std::thread::sleep(SETTLING);
    let spent = cpu_ms(client.pid()?)? - before;
    step.check(&result)?;
    Ok((spent, result))
}

/// The contestant of each turn. Every round starts with another, so that none is always first.
pub fn turns(rounds: usize, contestants: usize) -> impl Iterator<Item = usize> {
    (0..rounds).flat_map(move |round| (0..contestants).map(move |at| (round + at) % contestants))
}

/// What each of `N` contestants measures in interleaved rounds.
pub fn interleave<const N: usize>(
    rounds: usize,
    mut measure: impl FnMut(usize) -> Result<f64>,
) -> Result<[Rounds; N]> {
    let mut figures = std::array::from_fn(|_| Rounds::default());
    for contestant in turns(rounds, N) {
        figures[contestant].0.push(measure(contestant)?);
    }
    Ok(figures)
}

#[cfg(target_os = "linux")]
mod system {
    use std::time::Duration;

    use anyhow::Result;
    use nix::{
        sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity},
        sys::{
            resource::{UsageWho, getrusage},
            time::TimeValLike,
        },
        time::clock_getcpuclockid,
        unistd::Pid,
    };

    const THIS_THREAD: Pid = Pid::from_raw(0);

    /// The user and system time of a running process.
    pub fn cpu_ms(pid: u32) -> Result<f64> {
        let spent = clock_getcpuclockid(Pid::from_raw(pid.try_into()?))?.now()?;
        Ok(Duration::from(spent).as_secs_f64() * 1e3)
    }

    pub fn children_ms() -> Result<f64> {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3)
    }

    /// While it lives, this thread and the processes that it starts share one core.
    pub struct OneCore(CpuSet);

    impl OneCore {
        pub fn enter() -> Result<Self> {
            let (before, mut one) = (sched_getaffinity(THIS_THREAD)?, CpuSet::new());
            one.set(sched_getcpu()?)?;
            sched_setaffinity(THIS_THREAD, &one)?;
            Ok(Self(before))
        }
    }

    impl Drop for OneCore {
        fn drop(&mut self) {
            sched_setaffinity(THIS_THREAD, &self.0).ok();
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use anyhow::{Result, bail};

    pub fn cpu_ms(_: u32) -> Result<f64> {
        children_ms()
    }

    pub fn children_ms() -> Result<f64> {
        bail!("the benchmark runs only on Linux")
    }

    pub struct OneCore;

    impl OneCore {
        pub fn enter() -> Result<Self> {
            children_ms().map(|_| Self)
        }
    }
}
