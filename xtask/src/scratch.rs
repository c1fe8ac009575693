//! An empty Memos for a chore: the real one, or the stand-in.

use anyhow::Result;
use notes_server::{ANA_TOKEN, NotesServer};

use crate::{
    instance::{
        real::{self, RealMemos},
        rest::Rest,
    },
    served,
};

#[derive(clap::Args)]
pub struct Choice {
    /// Use our imitation of Memos, in place of the one at `MEMOS_BIN`.
    #[arg(long)]
    stand_in: bool,
}

/// A real one is stopped when this is dropped.
pub struct Scratch {
    /// What it is, for a report.
    pub name: String,
    pub ana: Rest,
    _real: Option<RealMemos>,
}

impl Scratch {
    pub async fn start(choice: &Choice) -> Result<Self> {
        if !choice.stand_in {
            let real = RealMemos::start(&real::binary()).await;
            let (name, ana) = (format!("Memos {}", real.version), real.ana.clone());
            return Ok(Self { name, ana, _real: Some(real) });
        }
        let server = NotesServer::default();
        let url = served::router(server.router()).await?;
        let ana = Rest::new(&url, server.release().root()).with_token(ANA_TOKEN);
        Ok(Self { name: "the stand-in".to_owned(), ana, _real: None })
    }
}
