//! OAuth's client credentials grant: the operator's client id and secret, exchanged for a token.

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http::{HeaderValue, Request, Uri, header};
use serde_json::Value;
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};

use crate::{Backend, Context, Error, HttpOptions, error::excerpt, read_body, secrets};

/// A token is renewed this long before it ends, or at half its life if that is shorter.
const MARGIN: Duration = Duration::from_secs(30);
const LONGEST_LIFE: Duration = Duration::from_secs(365 * 24 * 60 * 60);
const MAX_REPLY_BYTES: usize = 1 << 20;

/// An OAuth client, and the tokens that it holds.
pub(super) struct Client {
    pub scheme: &'static str,
    /// The start of its variables' names.
    variable: String,
    id: String,
    secret: String,
    token_url: String,
    scope: Option<String>,
    /// By the scopes that were asked for. It is held while one is fetched, so calls share that.
    tokens: Mutex<HashMap<String, Token>>,
}

struct Token {
    value: String,
    renew_at: Instant,
}

/// How a client proves itself. Servers must take the first, and some take only the second.
#[derive(Clone, Copy, PartialEq)]
enum Proof {
    InHeader,
    InBody,
}

impl Client {
    /// The client that `VARIABLE_CLIENT_ID` and its kin describe, if they are set.
    pub fn from_env(
        variable: &str,
        scheme: &'static str,
        token_url: &str,
    ) -> Result<Option<Self>, Error> {
        let read = |ending: &str| {
            let value = std::env::var(format!("{variable}_{ending}")).ok()?;
            Some(value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let (id, secret) = match (read("CLIENT_ID"), read("CLIENT_SECRET")) {
            (None, None) => return Ok(None),
            (Some(id), Some(secret)) => (id, secret),
            _ => {
                return Err(Error::other(format!(
                    "Set both {variable}_CLIENT_ID and {variable}_CLIENT_SECRET, or neither."
                )));
            }
        };
        Ok(Some(Self {
            token_url: read("TOKEN_URL").unwrap_or_else(|| token_url.to_owned()),
            scope: read("SCOPE"),
            variable: variable.to_owned(),
            tokens: Mutex::default(),
            scheme,
            id,
            secret,
        }))
    }

    /// A token for these scopes. `refused` is one that the API has just turned down.
    pub async fn token(
        &self,
        cx: &Context,
        scopes: &str,
        refused: Option<&str>,
    ) -> Result<String, Error> {
        let scopes = self.scope.as_deref().unwrap_or(scopes);
        let mut tokens = self.tokens.lock().await;
        if let Some(token) = tokens.get(scopes)
            && Instant::now() < token.renew_at
            && Some(&*token.value) != refused
        {
            return Ok(token.value.clone());
        }
        let fetched = timeout(cx.upstream().limits.timeout, self.fetch(cx, scopes)).await;
        let token = fetched.unwrap_or_else(|_| Err("it timed out".to_owned())).map_err(|why| {
            let (variable, why) = (&self.variable, self.without_secret(&why));
            let address = self.token_url.split('?').next().unwrap_or_default();
            Error::other(format!("No OAuth token came from {address}, so nothing was sent: {why}"))
                .advise(format!(
                    "Check {variable}_CLIENT_ID, _CLIENT_SECRET, _SCOPE and _TOKEN_URL."
                ))
        })?;
        let value = token.value.clone();
        tokens.insert(scopes.to_owned(), token);
        Ok(value)
    }

    async fn fetch(&self, cx: &Context, scopes: &str) -> Result<Token, String> {
        let (backend, path) =
            self.route(&cx.upstream().backend).map_err(|error| error.to_string())?;
        let asked_at = Instant::now();
        let mut proof = Proof::InHeader;
        loop {
            let request = self.request(&path, scopes, proof).map_err(|error| error.to_string())?;
            let (head, body) =
                backend.send(request).await.map_err(|it| it.to_string())?.into_parts();
            let body = read_body(body, MAX_REPLY_BYTES).await.map_err(|it| it.to_string())?;
            let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
            match reply["access_token"].as_str() {
                Some(value) if head.status.is_success() => {
                    return Ok(Token {
                        value: value.to_owned(),
                        renew_at: asked_at + usable_for(&reply),
                    });
                }
                _ if proof == Proof::InHeader && matches!(head.status.as_u16(), 400 | 401) => {
                    proof = Proof::InBody;
                }
                _ => {
                    let words = ["error", "error_description"].map(|key| reply[key].as_str());
                    let words = words.into_iter().flatten().collect::<Vec<_>>().join(": ");
                    return Err(format!(
                        "{} {}",
                        head.status,
                        excerpt(&self.without_secret(&words), 300)
                    ));
                }
            }
        }
    }

    /// The backend and the path at which a token is asked for.
    fn route(&self, api: &Backend) -> Result<(Backend, String), Error> {
        let origin = |url: &str| {
            let url: Uri = url.parse().ok()?;
            Some((
                format!("{}://{}", url.scheme()?, url.authority()?),
                url.path_and_query()?.to_string(),
            ))
        };
        let api_url = api.url().and_then(|url| origin(&url.to_string()));
        let (origin, path) = match (origin(&self.token_url), api_url) {
            (Some(own), _) => own,
            (None, Some((origin, root))) if self.token_url.starts_with('/') && root != "/" => {
                (origin, self.token_url.clone())
            }
            _ => {
                let path = format!("/{}", self.token_url.trim_start_matches('/'));
                return Ok((api.clone(), path));
            }
        };
        let options = HttpOptions { proxy: api.proxy().cloned(), ..HttpOptions::default() };
        Ok((Backend::http_with(&origin, options)?, path))
    }

    fn request(
        &self,
        path: &str,
        scopes: &str,
        proof: Proof,
    ) -> Result<Request<Bytes>, http::Error> {
        let mut request = Request::post(path)
            .header(header::ACCEPT, "application/json")
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut form = vec![("grant_type", "client_credentials")];
        form.extend((!scopes.is_empty()).then_some(("scope", scopes)));
        match proof {
            Proof::InBody => {
                form.extend([("client_id", &*self.id), ("client_secret", &*self.secret)])
            }
            Proof::InHeader => {
                let mut value = HeaderValue::try_from(format!("Basic {}", self.basic()))?;
                value.set_sensitive(true);
                request = request.header(header::AUTHORIZATION, value);
            }
        }
        request.body(
            form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish().into(),
        )
    }

    fn basic(&self) -> String {
        STANDARD.encode(format!("{}:{}", encoded(&self.id), encoded(&self.secret)))
    }

    fn without_secret(&self, text: &str) -> String {
        secrets::redact(text, [&self.basic(), &self.secret])
    }

    fn identity(&self) -> (&str, &str, &str) {
        (&self.token_url, &self.id, &self.secret)
    }
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// A token with no stated life is kept until the API refuses it.
fn usable_for(reply: &Value) -> Duration {
    let stated = &reply["expires_in"];
    let seconds = stated.as_u64().or_else(|| stated.as_str()?.parse().ok());
    let life = seconds.map_or(LONGEST_LIFE, Duration::from_secs).min(LONGEST_LIFE);
    life - MARGIN.min(life / 2)
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Client {}

impl Hash for Client {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
