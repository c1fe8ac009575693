//! An empty Memos for a chore: the real one, or the stand-in.

use anyhow::Result;
use notes_server::{ANA_TOKEN, NotesServer};
use tokio::{net::TcpListener, runtime::Runtime};

use crate::instance::{
    real::{self, RealMemos},
    rest::Rest,
};

#[derive(clap::Args)]
pub struct Choice {
    /// Use our imitation of Memos, in place of the one at `MEMOS_BIN`.
    #[arg(long)]
    stand_in: bool,
}

/// Stopped when dropped.
pub struct Scratch {
    pub url: String,
    /// What it is, for a report.
    pub name: String,
    pub ana: Rest,
    /// The runtime in which to use `ana`.
    pub runtime: Runtime,
    _real: Option<RealMemos>,
}

impl Scratch {
    pub fn start(choice: &Choice) -> Result<Self> {
        let runtime = Runtime::new()?;
        if !choice.stand_in {
            let real = runtime.block_on(RealMemos::start(&real::binary()));
            let (url, name) = (real.url.clone(), format!("Memos {}", real.version));
            return Ok(Self { url, name, ana: real.ana.clone(), runtime, _real: Some(real) });
        }
        let server = NotesServer::default();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        runtime.spawn(axum::serve(listener, server.router()).into_future());
        let ana = Rest::new(&url, server.release().root()).with_token(ANA_TOKEN);
        Ok(Self { url, name: "the stand-in".to_owned(), ana, runtime, _real: None })
    }
}
