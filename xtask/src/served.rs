//! Servers on loopback: a program's `serve` command, any other program, or a router of our own.

use std::{
    io::{self, BufRead, BufReader},
    net::{SocketAddr, TcpStream},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use axum::{Router, serve::ListenerExt};

use crate::instance::process::Process;

/// Stopped when dropped.
pub struct Served {
    /// Ends in `/mcp`.
    pub url: String,
    pub process: Process,
}

impl Served {
    pub fn start(program: &Path, flags: &[&str]) -> Result<Self> {
        Self::of(Command::new(program).env_clear().arg("serve").args(flags))
    }

    /// Runs a `serve` command on a port of its own choice.
    pub fn of(command: &mut Command) -> Result<Self> {
        command.args(["--listen", "127.0.0.1:0"]).stderr(Stdio::piped());
        let mut process = Process(command.spawn()?);
        let mut log = BufReader::new(process.0.stderr.take().context("no stderr")?);
        let mut line = String::new();
        log.read_line(&mut line)?;
        let (_, url) =
            line.split_once("listening on ").with_context(|| format!("serve: {line}"))?;
        std::thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        Ok(Self { url: url.trim().to_owned(), process })
    }

    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }
}

/// Starts a program, and returns as soon as it listens at `address`.
pub fn listening(command: &mut Command, address: SocketAddr) -> Result<Process> {
    let (name, started) = (command.get_program().display().to_string(), Instant::now());
    let mut process = Process(command.spawn().with_context(|| format!("cannot run {name}"))?);
    while TcpStream::connect(address).is_err() {
        let is_starting = process.0.try_wait()?.is_none() && started.elapsed().as_secs() < 60;
        ensure!(is_starting, "{name} did not start");
        // The benchmark times a start through this.
        std::thread::sleep(Duration::from_micros(200).max(started.elapsed() / 100));
    }
    Ok(process)
}

/// Serves a router for as long as the runtime lasts, and returns its URL.
pub async fn router(router: Router) -> Result<String> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(url)
}
