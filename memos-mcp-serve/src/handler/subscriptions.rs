//! The two ways of hearing about changes: over a connection, and over one long request.

use memos_mcp_tools::Error;
use rmcp::service::SubscriptionContext;

use super::request::{Request, is_not_found};
use crate::{lock, subscriber::Subscriber};

/// The subscriber that lasts as long as this request's connection.
pub async fn subscriber<'a>(request: &Request<'a>) -> Result<&'a Subscriber, Error> {
    // A request that names its own revision is one that listens instead.
    let connection = request.handler.connection.as_ref();
    let Some(connection) = connection.filter(|_| request.rmcp.meta.protocol_version().is_none())
    else {
        return Err(Error::refused("Subscribing needs a session."));
    };
    let start = async || {
        let (subscriber, feed) = Subscriber::start(request.server, &request.caller).await?;
        let peer = request.rmcp.peer.clone();
        tokio::spawn(async move {
            while let Some(news) = feed.next().await {
                for notification in news {
                    peer.send_notification(notification).await.ok();
                }
            }
        });
        Ok(subscriber)
    };
    connection.subscriber.get_or_try_init(start).await
}

/// Sends changes until the client leaves or the server stops.
pub async fn listen(request: Request<'_>, subscription: &SubscriptionContext) -> Result<(), Error> {
    tokio::select! {
        ended = Box::pin(forward(&request, subscription)) => ended,
        () = subscription.cancelled() => Ok(()),
        () = request.server.shutdown.begun.cancelled() => Ok(()),
    }
}

async fn forward(request: &Request<'_>, subscription: &SubscriptionContext) -> Result<(), Error> {
    let accepted = subscription.accepted();
    let uris = accepted.resource_subscriptions.as_deref().unwrap_or_default();
    // Subscribers have a bound of their own, and must not fill the queue of calls.
    lock(&request.admission.permits).clear();
    if uris.is_empty() && accepted.resources_list_changed != Some(true) {
        return std::future::pending().await;
    }
    request.verify().await?;
    let (subscriber, feed) = Subscriber::start(request.server, &request.caller).await?;
    for uri in uris {
        match subscriber.add(uri.clone()).await {
            // A client that reconnects may name a resource that has gone since.
            Err(error) if !is_not_found(&error) => return Err(error),
            _ => {}
        }
    }
    while let Some(news) = feed.next().await {
        for notification in news {
            // The sink declines what the client did not ask for.
            subscription.sink().send(notification).await.ok();
        }
    }
    Err(Error::refused("The credentials of this subscription are no longer accepted."))
}
