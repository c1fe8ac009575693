//! Follows the README and the tutorials as a reader would.
//!
//! Each `$` line of a `console` block is run, and must print the lines under it. A block that comes
//! after "Save … as `FILE`:" is written to that file.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{
    instance::process::Process,
    scratch::{self, Scratch},
    served, workspace,
};

const PAGES: [&str; 3] = ["README.md", "docs/tutorial-notes.md", "docs/tutorial-api.md"];
/// Stands for the id of the latest change.
const SHOWN_CHANGE: &str = "kbfagndxdz";
/// How a command that is meant to fail begins its error.
const REFUSAL: &str = "Not done";
const SERVER_ADDRESS: &str = "127.0.0.1:8642";

#[tokio::main]
pub async fn run(choice: scratch::Choice) -> Result<()> {
    let program = workspace::binary("memos-mcp", false)?;
    workspace::binary("memos-mcp-codegen", false)?;
    let binaries = program.parent().context("the program is in no folder")?;
    let mut path = vec![binaries.to_owned()];
    path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let memos = Scratch::start(&choice).await?;
    for page in PAGES {
        let (sh, folder) = (workspace::shell()?, tempfile::tempdir()?);
        let text = sh.read_file(page)?;
        sh.change_dir(folder.path());
        sh.set_var("PATH", std::env::join_paths(&path)?);
        sh.set_var("CARGO_TARGET_DIR", binaries.join(".."));
        sh.set_var("MEMOS_URL", &memos.ana.url);
        sh.set_var("MEMOS_TOKEN", &memos.ana.token);
        sh.set_var("MEMOS_HISTORY", folder.path());
        let commands = Reader { sh, change: String::new(), server: None }.follow(&text)?;
        ensure!(commands > 0, "{page} has no command");
        println!("{page}: {commands} commands printed what it shows");
    }
    Ok(())
}

struct Reader {
    sh: Shell,
    change: String,
    server: Option<Process>,
}

impl Reader {
    /// Returns how many commands there were.
    fn follow(&mut self, page: &str) -> Result<usize> {
        let mut commands = 0;
        for pair in page.split("```").collect::<Vec<_>>().chunks_exact(2) {
            let (language, block) = pair[1].split_once('\n').context("a block of one line")?;
            let last_sentence = pair[0].trim_end().strip_suffix("`:");
            if let Some((_, file)) = last_sentence.and_then(|text| text.rsplit_once(" as `")) {
                self.sh.write_file(file, block)?;
            } else if language == "console" {
                for step in format!("\n{block}").split("\n$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    self.type_in(command, shown).with_context(|| format!("$ {command}"))?;
                    commands += 1;
                }
            }
        }
        Ok(commands)
    }

    fn type_in(&mut self, command: &str, shown: &str) -> Result<()> {
        if let Some(folder) = command.strip_prefix("cd ") {
            self.sh.change_dir(folder);
            return Ok(());
        }
        if let Some(command) = command.strip_suffix(" &") {
            let command = format!("exec {command}");
            let mut server = Command::from(cmd!(self.sh, "sh -c {command}"));
            server.stdout(Stdio::null()).stderr(Stdio::null());
            self.server = Some(served::listening(&mut server, SERVER_ADDRESS.parse()?)?);
            return Ok(());
        }
        let command = command.replace(SHOWN_CHANGE, &self.change);
        let command = cmd!(self.sh, "sh -c {command}");
        let printed = if shown.starts_with(REFUSAL) {
            command.ignore_status().read_stderr()?
        } else {
            command.read()?
        };
        if let Some((_, rest)) = printed.split_once(r#""change":""#) {
            self.change = rest.chars().take_while(|letter| *letter != '"').collect();
        }
        let mut unread = printed.as_str();
        for part in shown.replace(SHOWN_CHANGE, &self.change).split(['…', '\n']) {
            let found = unread.split_once(part);
            unread = found.with_context(|| format!("{part:?} is not in:\n{printed}"))?.1;
        }
        Ok(())
    }
}
