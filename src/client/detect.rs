//! Finding out which Memos is there, on first use and again whenever it may have changed.

use std::{
    future::Future,
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use http::{Response, StatusCode};
use memos_mcp_tools::{Context, Error, ErrorKind};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::{
    memory,
    message::{self, is_html, with_query},
    refusals::{self, is_unrouted},
    release::{Dialect, Generation, OLD_ROOT, ROOT, Release},
    unpoisoned,
};

/// Some upgrades change replies without failing any request, so nothing is believed for long.
const BELIEVED_FOR: Duration = Duration::from_secs(30);
/// Parallel calls share one answer, unless the call that is asking is held up.
const WAIT_FOR_ANOTHER_CALL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Detector {
    /// The release that was last found, and until when it is believed.
    last: Mutex<Option<(Arc<Release>, Instant)>>,
    asking: tokio::sync::Mutex<()>,
}

impl Detector {
    fn known(&self) -> Option<Arc<Release>> {
        let (release, believed_until) = unpoisoned(&self.last).clone()?;
        (Instant::now() < believed_until).then_some(release)
    }

    /// Makes the next request look again.
    pub fn doubt(&self) {
        if let Some((_, believed_until)) = unpoisoned(&self.last).as_mut() {
            *believed_until = Instant::now();
        }
    }
}

/// The Memos that is there.
pub async fn release(cx: &Context) -> Result<Arc<Release>, Error> {
    let detector = &memory(cx)?.detector;
    if let Some(release) = detector.known() {
        return Ok(release);
    }
    let _turn = timeout(WAIT_FOR_ANOTHER_CALL, detector.asking.lock()).await;
    if let Some(release) = detector.known() {
        return Ok(release);
    }
    let was_old = unpoisoned(&detector.last).as_ref().is_some_and(|last| last.0.root == OLD_ROOT);
    let roots = if was_old { [OLD_ROOT, ROOT] } else { [ROOT, OLD_ROOT] };
    let release = Box::pin(detect(cx, roots)).await.map_err(|error| match error.kind() {
        // Only our request for the version was interrupted. The caller's was never sent.
        ErrorKind::Interrupted => Error::new(ErrorKind::Unreachable, error.to_string()),
        _ => refusals::explain_token(cx, error),
    });
    let release = Arc::new(release?);
    *unpoisoned(&detector.last) = Some((Arc::clone(&release), Instant::now() + BELIEVED_FOR));
    Ok(release)
}

/// The Memos that is there now, whatever was found before.
pub(super) async fn look_again(cx: &Context) -> Result<Arc<Release>, Error> {
    memory(cx)?.detector.doubt();
    release(cx).await
}

/// Fails if this Memos has no Spaces, where it would drop them from a write in silence.
pub async fn require_spaces(cx: &Context) -> Result<(), Error> {
    if release(cx).await?.has_spaces() {
        return Ok(());
    }
    let release = look_again(cx).await?;
    if release.has_spaces() { Ok(()) } else { Err(release.no_spaces()) }
}

/// Runs a read that is written for the dialect, and once more if its failure showed that Memos
/// has been upgraded to another.
pub async fn with_dialect<T, F: Future<Output = Result<T, Error>>>(
    cx: &Context,
    read: impl Fn(Dialect) -> F,
) -> Result<T, Error> {
    with_release(cx, |release| read(release.dialect())).await
}

pub(super) async fn with_release<T, F: Future<Output = Result<T, Error>>>(
    cx: &Context,
    read: impl Fn(Arc<Release>) -> F,
) -> Result<T, Error> {
    let before = release(cx).await?;
    let error = match read(Arc::clone(&before)).await {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    match memory(cx)?.detector.known() {
        Some(now) if now != before => read(now).await,
        _ => Err(error),
    }
}

async fn detect(cx: &Context, roots: [&'static str; 2]) -> Result<Release, Error> {
    let (root, profile) = profile(cx, roots).await?;
    let version = profile["version"].as_str().unwrap_or_default();
    // The profile gained `commit` in 0.28.
    let is_0_27 = profile.get("commit").is_none();
    let generation = match Generation::of_version(version)? {
        Some(generation) => generation,
        None => by_its_answers(cx, root, is_0_27).await?,
    };
    let mut sorts_by_update_time = false;
    if is_0_27 && generation == Generation::V0_27 {
        let setting = json(&get(cx, &format!("{root}/instance/settings/MEMO_RELATED")).await?);
        sorts_by_update_time = setting["memoRelatedSetting"]["displayWithUpdateTime"] == true;
    }
    let instance_url = profile["instanceUrl"].as_str().unwrap_or_default();
    Ok(Release {
        version: version.to_owned(),
        instance_url: instance_url.trim_end_matches('/').to_owned(),
        root,
        generation,
        sorts_by_update_time,
    })
}

async fn profile(cx: &Context, roots: [&'static str; 2]) -> Result<(&'static str, Value), Error> {
    let mut failure = None;
    let mut saw_web_page = false;
    for root in roots {
        match get(cx, &format!("{root}/instance/profile")).await {
            Ok(reply) => {
                let profile = json(&reply);
                if profile["version"].is_string() {
                    return Ok((root, profile));
                }
                saw_web_page |= is_html(&reply);
            }
            Err(error) => match error.status() {
                Some(StatusCode::NOT_FOUND | StatusCode::GONE) => {}
                Some(StatusCode::TOO_MANY_REQUESTS) | None => return Err(error),
                // A proxy may let through only the root that its Memos has.
                Some(_) => failure = Some(error),
            },
        }
    }
    let found = if saw_web_page { "answers with a web page" } else { "has no Memos API" };
    Err(failure.unwrap_or_else(|| {
        Error::other(format!(
            "The server at this URL {found}. Give the address of Memos' home page. If a sign-in \
             page stands in front of /api, give the headers that pass it in MEMOS_HEADERS."
        ))
    }))
}

async fn by_its_answers(cx: &Context, root: &str, is_0_27: bool) -> Result<Generation, Error> {
    Ok(if root == ROOT {
        if takes_filter(cx, root, "parent == null").await? {
            Generation::V26_11_2
        } else {
            Generation::V26_10
        }
    } else if has_route(cx, root, "/spaces").await? {
        Generation::V0_31
    } else if has_route(cx, root, "/users/-/views").await? {
        Generation::After0_30
    } else if takes_filter(cx, root, "created_ts < timestamp(0)").await? {
        Generation::V0_30
    } else if is_0_27 {
        Generation::V0_27
    } else {
        Generation::V0_29
    })
}

async fn takes_filter(cx: &Context, root: &str, filter: &str) -> Result<bool, Error> {
    let uri = with_query(&format!("{root}/memos"), &[("pageSize", "1"), ("filter", filter)]);
    match get(cx, &uri).await {
        Ok(_) => Ok(true),
        Err(error) if error.status() == Some(StatusCode::BAD_REQUEST) => Ok(false),
        Err(error) => Err(error),
    }
}

async fn has_route(cx: &Context, root: &str, path: &str) -> Result<bool, Error> {
    match get(cx, &format!("{root}{path}")).await {
        // Up to 0.27, the web app answers every unknown path.
        Ok(reply) => Ok(!is_html(&reply)),
        Err(error) if is_unrouted(&error) => Ok(false),
        Err(error) => match error.status().map(|status| status.as_u16()) {
            None | Some(429 | 502..) => Err(error),
            Some(_) => Ok(true),
        },
    }
}

async fn get(cx: &Context, uri: &str) -> Result<Response<Bytes>, Error> {
    cx.fetch(message::get(uri)?).await
}

fn json(reply: &Response<Bytes>) -> Value {
    serde_json::from_slice(reply.body()).unwrap_or_default()
}
