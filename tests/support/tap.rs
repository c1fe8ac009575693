//! A layer between the tools and any Memos, which records requests and can meddle with them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use memos_mcp::{Backend, Caller, Credentials, Tools};
use serde_json::Value;

use super::client::settings;
use super::notes_server::Recorded;
use super::{Memos, Rest};

/// What happens to one request.
pub enum Fate {
    Pass,
    /// Memos never hears of it, and this is the reply.
    Answer(Response<&'static str>),
    /// Memos does the work, and this is the reply all the same.
    AnswerAfter(Response<&'static str>),
    /// It is never sent, and never answered.
    Hang,
}

pub fn reply(status: u16, body: &'static str) -> Response<&'static str> {
    Response::builder()
        .status(status)
        .header("content-type", "application/json")
        .body(body)
        .unwrap()
}

type Rule = Box<dyn FnMut(&Recorded) -> Fate + Send>;

#[derive(Default)]
pub struct Tap {
    sent: Mutex<Vec<Recorded>>,
    rule: Mutex<Option<Rule>>,
    in_flight: AtomicUsize,
    hung: AtomicUsize,
}

impl Tap {
    pub fn around(self: &Arc<Self>, memos: Backend) -> Backend {
        let tap = self.clone();
        Backend::new(tower::service_fn(move |request: Request<Bytes>| {
            let (tap, memos) = (tap.clone(), memos.clone());
            async move {
                let recorded = Recorded {
                    method: request.method().clone(),
                    uri: request.uri().clone(),
                    headers: request.headers().clone(),
                    body: serde_json::from_slice(request.body()).unwrap_or_default(),
                };
                let fate =
                    tap.rule.lock().unwrap().as_mut().map_or(Fate::Pass, |rule| rule(&recorded));
                tap.sent.lock().unwrap().push(recorded);
                let canned = match fate {
                    Fate::Pass => {
                        tap.in_flight.fetch_add(1, Ordering::SeqCst);
                        let reply = memos.send(request).await;
                        tap.in_flight.fetch_sub(1, Ordering::SeqCst);
                        return reply;
                    }
                    Fate::Answer(canned) => canned,
                    Fate::AnswerAfter(canned) => memos.send(request).await.map(|_| canned)?,
                    Fate::Hang => {
                        tap.hung.fetch_add(1, Ordering::SeqCst);
                        std::future::pending().await
                    }
                };
                Ok(canned
                    .map(|body| Full::from(body).map_err(|never| match never {}).boxed_unsync()))
            }
        }))
    }

    pub fn decide(&self, rule: impl FnMut(&Recorded) -> Fate + Send + 'static) {
        *self.rule.lock().unwrap() = Some(Box::new(rule));
    }

    /// Gives the next request of this method a fate, and passes all others.
    pub fn once(&self, method: &'static str, fate: Fate) {
        let mut fate = Some(fate);
        self.decide(move |request| {
            fate.take_if(|_| request.method == method).unwrap_or(Fate::Pass)
        });
    }

    /// The requests since the last call of this method.
    pub fn take(&self) -> Vec<Recorded> {
        std::mem::take(&mut self.sent.lock().unwrap())
    }
}

/// The tools with no MCP in between. Each has the memory of a process of its own.
pub struct Direct {
    pub tools: Tools,
    pub tap: Arc<Tap>,
    pub caller: Caller,
}

impl Direct {
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let arguments = serde_json::from_value(arguments).expect("arguments are an object");
        let outcome = self.tools.call(tool, arguments, self.caller.clone()).await;
        match outcome {
            memos_mcp::runtime::Outcome::Failure(error) => Err(error.to_string()),
            outcome => outcome.into_json().map_err(|error| error.to_string()),
        }
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments.clone())
            .await
            .unwrap_or_else(|error| panic!("{tool} {arguments}: {error}"))
    }

    pub async fn refused(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments.clone()).await.expect_err(&format!("{tool} {arguments}"))
    }

    /// Dies as a killed process does, once Memos has carried out `requests` requests. Returns the
    /// call's outcome if it needed no more.
    pub async fn kill_after(
        self,
        requests: usize,
        tool: &str,
        arguments: Value,
    ) -> Option<Result<Value, String>> {
        self.ok("auth_get_current_user", serde_json::json!({})).await;
        let mut left = requests;
        self.tap.decide(move |_| match left.checked_sub(1) {
            Some(rest) => {
                left = rest;
                Fate::Pass
            }
            None => Fate::Hang,
        });
        let is_stuck = || {
            self.tap.hung.load(Ordering::SeqCst) > 0
                && self.tap.in_flight.load(Ordering::SeqCst) == 0
        };
        let stuck = async {
            while !is_stuck() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::select! {
            outcome = self.call(tool, arguments) => Some(outcome),
            () = stuck => None,
        }
    }
}

impl Memos {
    /// The tools as ana, with flags such as `["--edit-others"]`.
    pub fn direct(&self, flags: &[&str]) -> Direct {
        self.direct_as(&self.ana, flags)
    }

    pub fn direct_as(&self, user: &Rest, flags: &[&str]) -> Direct {
        let (tap, settings) = (Arc::new(Tap::default()), settings(self, flags));
        let tools = memos_mcp::tools(tap.around(self.backend()), &settings.memos).unwrap();
        Direct { tools, tap, caller: Caller::local(Credentials::bearer(&user.token).unwrap()) }
    }
}
