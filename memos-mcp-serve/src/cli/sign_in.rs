//! The flags of `serve --oauth`, and where its key comes from.

use std::{
    env, fs,
    io::{self, Write},
    path::Path,
    time::Duration,
};

use clap::Args;
use memos_mcp_tools::{BaseUrl, Error};

use super::{App, Options};
use crate::{OAuthOptions, oauth::random, state_folder};

#[derive(Debug, Clone, Args)]
pub struct Flags {
    /// Have each person sign in through OAuth, as hosted clients need
    #[arg(long)]
    oauth: bool,
    /// How many days a sign-in lasts
    #[arg(long, value_name = "DAYS", default_value_t = 90)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    oauth_days: u16,
    /// Clients' hosts to allow beside loopback and the well-known clients, with commas between
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    oauth_hosts: Vec<String>,
}

impl Flags {
    /// The options, if `--oauth` was given.
    pub fn options(&self, app: &App, shared: &Options) -> Result<Option<OAuthOptions>, Error> {
        if !self.oauth {
            return Ok(None);
        }
        let mut options = OAuthOptions::new(key(app, shared.url().unwrap_or_default())?);
        options.lifetime = Duration::from_secs(u64::from(self.oauth_days) * 24 * 60 * 60);
        options.hosts.clone_from(&self.oauth_hosts);
        options.proxy = shared.proxy()?;
        Ok(Some(options))
    }
}

fn key(app: &App, api_url: &str) -> Result<String, Error> {
    let variable = format!("{}_OAUTH_KEY", app.env_prefix);
    let given = env::var_os(&variable).unwrap_or_default();
    let given = given.to_string_lossy();
    if !given.trim().is_empty() {
        return Ok(given.trim().trim_matches(['"', '\'']).to_owned());
    }
    let advice = format!("Or set {variable} to the output of `openssl rand -hex 32`.");
    let file = state_folder(app.name).map_err(|error| error.advise(&advice))?.join("oauth-key");
    let key = read_or_create(&file, &random()?).map_err(|error| {
        let file = file.display();
        Error::other(format!("Cannot keep the sign-in key in {file}: {error}. Fix that. {advice}"))
    })?;
    // All of a user's servers share the file. A token sealed for one API must not open for another.
    let api_url = api_url.parse::<BaseUrl>().map(|url| url.to_string()).unwrap_or_default();
    Ok(format!("{key} {api_url}"))
}

fn read_or_create(file: &Path, new_key: &str) -> io::Result<String> {
    if let (false, Some(folder)) = (file.try_exists()?, file.parent()) {
        fs::create_dir_all(folder)?;
        // Only its owner can read a temporary file, and it appears whole or not at all.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{new_key}")?;
        draft.as_file().sync_all()?;
        // If a replica that started at the same time came first, its key is the one.
        if let Err(failure) = draft.persist_noclobber(file)
            && failure.error.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(failure.error);
        }
    }
    let key = fs::read_to_string(file)?.trim().to_owned();
    if key.len() < new_key.len() {
        return Err(io::Error::other("the file is too short to be a key"));
    }
    Ok(key)
}
