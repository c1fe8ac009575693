//! Finding out which Memos is there, on first use and again whenever it may have changed.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use memos_mcp_tools::{Backend, Error, ErrorKind};
use serde_json::Value;
use tokio::time::Instant;

use super::{
    message::{self, with_query},
    release::{OLD_ROOT, ROOT, Release},
};

/// Some upgrades change replies without failing any request, so nothing is believed for long.
const BELIEVED_FOR: Duration = Duration::from_secs(30);

pub(super) struct Detector {
    backend: Backend,
    last: Mutex<Option<Finding>>,
    /// Parallel first calls wait for one answer.
    asking: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
struct Finding {
    release: Arc<Release>,
    believed_until: Instant,
}

/// Why a look at Memos gave no release.
pub(super) enum Miss {
    /// Something answered with this failure, which is also the answer to the caller's request.
    Reply(Box<Response<Bytes>>),
    Error(Error),
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        // The caller's own request has not left, whatever became of ours.
        match error.kind() {
            ErrorKind::Interrupted => {
                Self::Error(Error::new(ErrorKind::Unreachable, error.to_string()))
            }
            _ => Self::Error(error),
        }
    }
}

impl Detector {
    pub fn new(backend: Backend) -> Self {
        Self { backend, last: Mutex::default(), asking: tokio::sync::Mutex::default() }
    }

    fn last(&self) -> Option<Finding> {
        self.last.lock().ok()?.clone()
    }

    pub fn known(&self) -> Option<Arc<Release>> {
        self.last().filter(|last| Instant::now() < last.believed_until).map(|last| last.release)
    }

    /// Makes the next request look again.
    pub fn doubt(&self) {
        if let Ok(mut last) = self.last.lock()
            && let Some(last) = last.as_mut()
        {
            last.believed_until = Instant::now();
        }
    }

    /// The release, found out if need be with the credentials of `request`.
    pub async fn release(&self, request: &Request<Bytes>) -> Result<Arc<Release>, Miss> {
        if let Some(release) = self.known() {
            return Ok(release);
        }
        let _turn = self.asking.lock().await;
        if let Some(release) = self.known() {
            return Ok(release);
        }
        let was_old = self.last().is_some_and(|last| last.release.root == OLD_ROOT);
        let roots = if was_old { [OLD_ROOT, ROOT] } else { [ROOT, OLD_ROOT] };
        let release = Arc::new(Probe { backend: &self.backend, request }.release(roots).await?);
        let believed_until = Instant::now() + BELIEVED_FOR;
        if let Ok(mut last) = self.last.lock() {
            *last = Some(Finding { release: Arc::clone(&release), believed_until });
        }
        Ok(release)
    }
}

struct Probe<'a> {
    backend: &'a Backend,
    request: &'a Request<Bytes>,
}

impl Probe<'_> {
    async fn get(&self, uri: &str) -> Result<Response<Bytes>, Error> {
        let mut probe = message::get(uri)?;
        if let Some(token) = self.request.headers().get(http::header::AUTHORIZATION) {
            probe.headers_mut().insert(http::header::AUTHORIZATION, token.clone());
        }
        *probe.extensions_mut() = self.request.extensions().clone();
        message::buffered(self.backend.send(probe).await?).await
    }

    async fn release(&self, roots: [&'static str; 2]) -> Result<Release, Miss> {
        let (root, profile) = self.profile(roots).await?;
        let version = profile["version"].as_str().unwrap_or_default();
        let mut release = match Release::numbered(version, root)? {
            Some(release) => release,
            None => self.by_its_answers(version, root).await?,
        };
        let instance_url = profile["instanceUrl"].as_str().unwrap_or_default();
        release.instance_url = instance_url.trim_end_matches('/').to_owned();
        // The profile gained `commit` in 0.28, which dropped this setting.
        if !release.dialect.has_timestamps && profile.get("commit").is_none() {
            let setting = self.get(&format!("{root}/instance/settings/MEMO_RELATED")).await?;
            release.dialect.sorts_by_update_time =
                json(&setting)["memoRelatedSetting"]["displayWithUpdateTime"] == true;
        }
        Ok(release)
    }

    async fn profile(&self, roots: [&'static str; 2]) -> Result<(&'static str, Value), Miss> {
        let mut failure = None;
        let mut saw_web_page = false;
        for root in roots {
            let reply = self.get(&format!("{root}/instance/profile")).await?;
            let profile = json(&reply);
            match reply.status() {
                StatusCode::OK if profile["version"].is_string() => return Ok((root, profile)),
                StatusCode::OK => saw_web_page |= message::is_html(&reply),
                StatusCode::NOT_FOUND | StatusCode::GONE => {}
                StatusCode::TOO_MANY_REQUESTS => return Err(Miss::Reply(Box::new(reply))),
                _ => failure = Some(reply),
            }
        }
        let found = if saw_web_page { "answers with a web page" } else { "has no Memos API" };
        Err(failure.map_or_else(
            || {
                Miss::Error(Error::other(format!(
                    "The server at this URL {found}. Give the address of Memos' home page, and \
                     check that no sign-in page stands in front of /api."
                )))
            },
            |reply| Miss::Reply(Box::new(reply)),
        ))
    }

    async fn by_its_answers(&self, version: &str, root: &'static str) -> Result<Release, Miss> {
        let mut release = Release::newest(version, root);
        if root == ROOT {
            release.comments_are_memos = self.takes_filter(root, "parent == null").await?;
            return Ok(release);
        }
        release.comments_are_memos = false;
        release.has_spaces = self.has_route(root, "/spaces").await?;
        release.has_views = release.has_spaces || self.has_route(root, "/users/-/views").await?;
        release.dialect.has_timestamps =
            release.has_views || self.takes_filter(root, "created_ts < timestamp(0)").await?;
        Ok(release)
    }

    async fn takes_filter(&self, root: &str, filter: &str) -> Result<bool, Miss> {
        let uri = with_query(&format!("{root}/memos"), &[("pageSize", "1"), ("filter", filter)]);
        let reply = self.get(&uri).await?;
        match reply.status() {
            StatusCode::OK => Ok(true),
            StatusCode::BAD_REQUEST => Ok(false),
            _ => Err(Miss::Reply(Box::new(reply))),
        }
    }

    async fn has_route(&self, root: &str, path: &str) -> Result<bool, Miss> {
        let reply = self.get(&format!("{root}{path}")).await?;
        match reply.status() {
            _ if is_unrouted(&reply) => Ok(false),
            StatusCode::TOO_MANY_REQUESTS => Err(Miss::Reply(Box::new(reply))),
            status if status > StatusCode::NOT_IMPLEMENTED => Err(Miss::Reply(Box::new(reply))),
            _ => Ok(true),
        }
    }
}

/// Whether Memos has no such route, as opposed to no such memo.
pub(super) fn is_unrouted(reply: &Response<Bytes>) -> bool {
    match reply.status() {
        StatusCode::GONE | StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED => true,
        StatusCode::NOT_FOUND => {
            json(reply)["message"].as_str().is_none_or(|message| message == "Not Found")
        }
        // Up to 0.27, the web app answers every unknown path.
        StatusCode::OK => message::is_html(reply),
        _ => false,
    }
}

pub(super) fn json(reply: &Response<Bytes>) -> Value {
    serde_json::from_slice(reply.body()).unwrap_or_default()
}
