//! The two ways of hearing about changes: over a connection, and over one long request.

use memos_mcp_tools::Error;
use rmcp::{
    model::{
        GetExtensions, GetMeta, ServerNotification, SubscriptionFilter,
        SubscriptionsAcknowledgedNotification, SubscriptionsAcknowledgedNotificationParams,
    },
    service::SubscriptionContext,
};

use super::request::Request;
use crate::{lock, subscriber::Subscriber};

/// The subscriber that lasts as long as this request's connection.
pub async fn subscriber<'a>(request: &Request<'a>) -> Result<&'a Subscriber, Error> {
    // A client of 2026-07-28 names its revision in each request, and uses `listen` instead.
    let connection = request.handler.connection.as_ref();
    let Some(connection) = connection.filter(|_| request.rmcp.meta.protocol_version().is_none())
    else {
        return Err(Error::refused("Subscribing needs a session."));
    };
    let start = async || {
        let (subscriber, feed) = Subscriber::start(request.server, &request.caller).await?;
        let peer = request.rmcp.peer.clone();
        tokio::spawn(async move {
            // There is no way to tell this client that its subscriptions have ended. So they
            // stay, and are silent for as long as its credentials are rejected.
            while let Some(news) = feed.next().await {
                for notification in news.unwrap_or_default() {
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
        ended = forward(&request, subscription) => ended,
        () = subscription.cancelled() => Ok(()),
        () = request.server.shutdown.begun.cancelled() => Ok(()),
    }
}

async fn forward(request: &Request<'_>, subscription: &SubscriptionContext) -> Result<(), Error> {
    let mut accepted = subscription.accepted().clone();
    // Subscribers have a bound of their own, and must not fill the queue of calls.
    lock(&request.admission.permits).clear();
    let has_uris = accepted.resource_subscriptions.as_ref().is_some_and(|uris| !uris.is_empty());
    if !has_uris && accepted.resources_list_changed != Some(true) {
        // There is nothing to watch, but the open request still counts.
        let _counted = request.server.subscriber_limit.admit(&request.caller)?;
        acknowledge(request, accepted).await;
        return std::future::pending().await;
    }
    request.permit_resources()?;
    request.verify().await?;
    let (subscriber, feed) = Subscriber::start(request.server, &request.caller).await?;
    if let Some(uris) = &mut accepted.resource_subscriptions {
        for uri in std::mem::take(uris) {
            match subscriber.add(uri.clone()).await {
                Ok(()) => uris.push(uri),
                // A client that reconnects may name a resource that has gone or been hidden since.
                Err(error) if matches!(error.status().map(u16::from), Some(403 | 404)) => {}
                Err(error) => return Err(error),
            }
        }
    }
    acknowledge(request, accepted).await;
    while let Some(news) = feed.next().await {
        for notification in news? {
            // The sink declines what the client did not ask for.
            subscription.sink().send(notification).await.ok();
        }
    }
    Ok(())
}

/// Marks our acknowledgement, after which no change is missed.
#[derive(Clone)]
struct Watching;

async fn acknowledge(request: &Request<'_>, accepted: SubscriptionFilter) {
    if request.admission.acknowledge {
        let params = SubscriptionsAcknowledgedNotificationParams::new(accepted);
        let mut notification =
            ServerNotification::from(SubscriptionsAcknowledgedNotification::new(params));
        notification.get_meta_mut().set_subscription_id(request.rmcp.id.clone());
        notification.extensions_mut().insert(Watching);
        request.rmcp.peer.send_notification(notification).await.ok();
    }
}

/// Whether this is the acknowledgement that rmcp sends before anything is being watched.
pub fn is_early_acknowledgement(notification: &ServerNotification) -> bool {
    matches!(notification, ServerNotification::SubscriptionsAcknowledgedNotification(_))
        && notification.extensions().get::<Watching>().is_none()
}
