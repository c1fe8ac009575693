//! The tower layer that every request to Memos passes through.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use memos_mcp_tools::{Backend, Error, ReplyBody};
use tower::{layer::layer_fn, service_fn};

use super::{
    detect::{Detector, Miss, is_unrouted},
    message::{buffered, is_html, streamed},
    refusals,
    release::Release,
    translate::{self, Translated},
};

/// A path that the layer answers itself, with the release in the reply's extensions.
pub(super) const DETECT: &str = "/.release";
/// In all, for one request. A longer wait is the caller's to decide on.
const MAX_WAIT: Duration = Duration::from_secs(10);
const MAX_TRIES: usize = 4;

pub(super) fn translation(
    detector: Arc<Detector>,
) -> impl tower::Layer<Backend, Service = Backend> {
    layer_fn(move |memos: Backend| {
        let detector = Arc::clone(&detector);
        Backend::new(service_fn(move |request| send(Arc::clone(&detector), memos.clone(), request)))
    })
}

async fn send(
    detector: Arc<Detector>,
    memos: Backend,
    request: Request<Bytes>,
) -> Result<Response<ReplyBody>, Error> {
    let mut waited = Duration::ZERO;
    let mut tries = 0;
    loop {
        tries += 1;
        let (release, mut refusal) = match detector.release(&request).await {
            Ok(release) => match attempt(&detector, &memos, &release, &request).await? {
                Ok(reply) => return Ok(reply),
                Err(refusal) => (Some(release), refusal),
            },
            Err(Miss::Reply(refusal)) => (None, *refusal),
            Err(Miss::Error(error)) => return Err(error),
        };
        // Memos did nothing in either of these cases, so even a write can be sent again.
        if tries < MAX_TRIES {
            if let Some(wait) = refusals::wait(&refusal).filter(|wait| waited + *wait <= MAX_WAIT) {
                waited += wait;
                tokio::time::sleep(wait).await;
                continue;
            }
            let may_be_stale =
                is_unrouted(&refusal) || refusals::is_about_filter(&request, &refusal);
            if let Some(release) = &release
                && may_be_stale
                && has_changed(&detector, release, &request).await
            {
                continue;
            }
        }
        refusals::add_advice(&request, &mut refusal, release.as_deref());
        return Ok(streamed(refusal));
    }
}

/// Sends the request in a release's own terms. The inner error is Memos' refusal.
async fn attempt(
    detector: &Detector,
    memos: &Backend,
    release: &Arc<Release>,
    request: &Request<Bytes>,
) -> Result<Result<Response<ReplyBody>, Response<Bytes>>, Error> {
    if request.uri().path() == DETECT {
        let mut reply = streamed(Response::default());
        reply.extensions_mut().insert(Arc::clone(release));
        return Ok(Ok(reply));
    }
    let Translated { request, renamed, is_api } = translate::request(release, request.clone())?;
    // A Memos that went away may come back as another version.
    let reply = memos.send(request).await.inspect_err(|_| detector.doubt())?;
    if is_gateway_failure(reply.status()) {
        detector.doubt();
    }
    if !reply.status().is_success() || (is_api && is_html(&reply)) {
        return Ok(Err(buffered(reply).await?));
    }
    Ok(Ok(match renamed {
        Some(key) => streamed(translate::reply(buffered(reply).await?, key)),
        None => reply,
    }))
}

async fn has_changed(detector: &Detector, before: &Release, request: &Request<Bytes>) -> bool {
    detector.doubt();
    detector.release(request).await.is_ok_and(|now| *now != *before)
}

fn is_gateway_failure(status: StatusCode) -> bool {
    matches!(status, StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT)
}
