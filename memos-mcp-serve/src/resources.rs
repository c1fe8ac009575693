//! What an application implements to offer resources, and news of their changes.

use futures_util::future::BoxFuture;
use memos_mcp_tools::{Context, Error, Tools};
use rmcp::model::{ListResourcesResult, ResourceContents, ResourceTemplate};

use crate::Changes;

/// Resources, each read as the caller.
///
/// An error with the status 404 reaches the client as "resource not found", and one from
/// [`Error::arguments`] as "invalid params".
pub trait Resources: Send + Sync + 'static {
    /// The forms of the URIs that can be read.
    fn templates(&self) -> Vec<ResourceTemplate>;

    /// Whether a request that may call these tools may also use the resources. If not, it is
    /// listed none, and can neither read nor watch one.
    fn are_offered(&self, tools: &Tools) -> bool {
        let _ = tools;
        true
    }

    /// One page of resources.
    fn list(
        &self,
        cx: Context,
        cursor: Option<String>,
    ) -> BoxFuture<'_, Result<ListResourcesResult, Error>>;

    /// One resource's contents.
    fn read(&self, cx: Context, uri: String)
    -> BoxFuture<'_, Result<Vec<ResourceContents>, Error>>;

    /// Values for an argument of one of the templates, given what has been typed so far.
    fn complete(
        &self,
        cx: Context,
        template: String,
        argument: String,
        typed: String,
    ) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        let _ = (cx, template, argument, typed);
        Box::pin(async { Ok(Vec::new()) })
    }
}

/// A source of news about resources.
pub trait Watcher: Send + Sync + 'static {
    /// Starts watching for one subscriber, as that subscriber. It should return only when no
    /// later change can be missed.
    ///
    /// When the subscriber leaves, the [`Watch`] is dropped and `cx` is cancelled.
    fn watch(&self, cx: Context, changes: Changes) -> BoxFuture<'_, Result<Box<dyn Watch>, Error>>;
}

/// What is being watched for one subscriber.
pub trait Watch: Send + Sync {
    /// Takes in one more resource, or says why this subscriber cannot hear of it.
    fn add(&self, uri: String) -> BoxFuture<'_, Result<(), Error>>;

    /// Forgets a resource.
    fn remove(&self, uri: &str);
}
