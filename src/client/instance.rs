//! What an instance says of itself: its version and its limits.

use http::StatusCode;
use memos_mcp_tools::{Context, Error};
use serde_json::Value;

use super::{detect::with_release, me, message::segment, release, send::read_json};

/// The version that Memos reports.
pub async fn version(cx: &Context) -> Result<String, Error> {
    Ok(release(cx).await?.version.clone())
}

/// What Memos lets the caller store. A limit is `None` where Memos does not tell the caller.
#[derive(Debug, Clone, Default)]
pub struct StorageLimits {
    /// The longest text of a memo.
    pub content_bytes: Option<usize>,
    /// The largest file.
    pub upload_bytes: Option<usize>,
    /// The reactions that the web app offers. Empty where Memos has no such list.
    pub reactions: Vec<String>,
}

/// Asks Memos what the caller may store.
pub async fn limits(cx: &Context) -> Result<StorageLimits, Error> {
    with_release(cx, |release| async move {
        let memos = readable(cx, "/instance/settings/MEMO_RELATED").await?;
        let memos = &memos["memoRelatedSetting"];
        let reactions = serde_json::from_value(memos["reactions"].clone()).unwrap_or_default();
        if release.has_usage_limits() && !cx.credentials().is_empty() {
            let me = segment(&me(cx).await?.username);
            let usage = readable(cx, &format!("/users/{me}/usage")).await?;
            let content_bytes = count(&usage["limits"]["memoContentBytes"]);
            let upload_bytes = count(&usage["limits"]["uploadBytes"]);
            return Ok(StorageLimits { content_bytes, upload_bytes, reactions });
        }
        let storage = readable(cx, "/instance/settings/STORAGE").await?;
        let upload_mib = count(&storage["storageSetting"]["uploadSizeLimitMb"]);
        let upload_bytes = upload_mib.and_then(|mib| mib.checked_mul(1 << 20));
        Ok(StorageLimits {
            content_bytes: count(&memos["contentLengthLimit"]),
            upload_bytes,
            reactions,
        })
    })
    .await
}

/// A setting, or null if this version lacks it or keeps it from the caller.
async fn readable(cx: &Context, path: &str) -> Result<Value, Error> {
    read_json(cx, path).await.or_else(|error| match error.status() {
        Some(status) if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS => {
            Ok(Value::Null)
        }
        _ => Err(error),
    })
}

/// A positive number, which is a string if it has 64 bits.
fn count(value: &Value) -> Option<usize> {
    let number = value.as_u64().or_else(|| value.as_str()?.parse().ok())?;
    usize::try_from(number).ok().filter(|number| *number > 0)
}
