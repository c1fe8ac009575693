//! A caller's secrets, and how they get into a request and stay out of everything else.

mod oauth;
mod unsent;

use std::{
    fmt,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderMap, HeaderValue, header};

use crate::{
    Context, Error,
    endpoint::{Place, Scheme},
    secrets,
};

const AUTHORIZATION: Place = Place::Header("authorization");
/// The end of the name of the variable whose bearer token goes with every request.
const GENERAL: &str = "TOKEN";

/// The ends of the names of the variables whose secret goes with every request.
fn general_variables(schemes: &[Scheme]) -> &'static [(&'static str, Place)] {
    match schemes {
        // Many documents do not say how to authenticate, and not every API takes a bearer token.
        [] => {
            &[(GENERAL, Place::Bearer), ("BASIC", Place::Basic), ("AUTHORIZATION", AUTHORIZATION)]
        }
        _ => &[(GENERAL, Place::Bearer)],
    }
}

/// What a caller authenticates with. Printing it shows no secret.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Credentials {
    secrets: Vec<Secret>,
    clients: Vec<Arc<oauth::Client>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Secret {
    /// The scheme that it is for. Without one, it goes with every request.
    scheme: Option<&'static str>,
    place: Place,
    value: String,
}

impl Credentials {
    fn of(secrets: impl IntoIterator<Item = Secret>) -> Self {
        Self { secrets: secrets.into_iter().collect(), clients: Vec::new() }
    }

    /// A bearer token as people paste it: spaces, quotes and a leading `Bearer ` are dropped,
    /// and an empty one is no credential.
    pub fn bearer(token: &str) -> Result<Self, Error> {
        Ok(Self::of(Secret::typed(None, Place::Bearer, token)?))
    }

    /// The operator's credentials: a bearer token from `PREFIX_TOKEN`, and each scheme's secret
    /// from `PREFIX_NAME`. An OAuth scheme may have `PREFIX_NAME_CLIENT_ID` and
    /// `PREFIX_NAME_CLIENT_SECRET` instead. With no schemes, `PREFIX_BASIC` or
    /// `PREFIX_AUTHORIZATION` may take the token's place.
    pub fn from_env(prefix: &str, schemes: &[Scheme]) -> Result<Self, Error> {
        let read = |name: &str, scheme, place| {
            let variable = format!("{prefix}_{name}");
            let value = std::env::var_os(&variable).unwrap_or_default();
            Secret::typed(scheme, place, &value.to_string_lossy())
                .map_err(|error| Error::other(format!("{variable}: {error}")))
        };
        let mut credentials = Self::default();
        for (name, place) in general_variables(schemes) {
            credentials.secrets.extend(read(name, None, *place)?);
        }
        if credentials.secrets.len() > 1 {
            return Err(Error::other(format!(
                "Set only one of {prefix}_TOKEN, {prefix}_BASIC and {prefix}_AUTHORIZATION."
            )));
        }
        for Scheme { name, place } in schemes.iter().copied() {
            let secret = if name == GENERAL { None } else { read(name, Some(name), place)? };
            if let Place::OAuth { token_url, .. } = place
                && let Some(client) =
                    oauth::Client::from_env(&format!("{prefix}_{name}"), name, token_url)?
            {
                if secret.is_some() {
                    return Err(Error::other(format!(
                        "Set either {prefix}_{name} or {prefix}_{name}_CLIENT_ID, not both."
                    )));
                }
                credentials.clients.push(Arc::new(client));
            }
            credentials.secrets.extend(secret);
        }
        Ok(credentials)
    }

    /// What an HTTP caller sent: `Authorization`, and the headers and cookies that the schemes
    /// name. A key that the API wants in its query is read from a header of the same name.
    pub fn from_headers(headers: &HeaderMap, schemes: &[Scheme]) -> Self {
        let text = |name: &str| {
            headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let own =
            text("authorization").map(|value| Secret { scheme: None, place: AUTHORIZATION, value });
        let keys = schemes.iter().filter_map(|scheme| {
            let value = match scheme.place {
                Place::Bearer | Place::OAuth { .. } | Place::Basic => None,
                Place::Header(name) | Place::Query(name) => text(name),
                Place::Cookie(name) => text("cookie")?.split(';').find_map(|pair| {
                    Some(pair.trim().strip_prefix(name)?.strip_prefix('=')?.to_owned())
                }),
            }?;
            Some(Secret { scheme: Some(scheme.name), place: scheme.place, value })
        });
        Self::of(own.into_iter().chain(keys))
    }

    /// Whether the caller is anonymous.
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty() && self.clients.is_empty()
    }

    fn secret_for(&self, scheme: &Scheme) -> Option<&Secret> {
        self.secrets.iter().find(|secret| secret.scheme == Some(scheme.name))
    }

    fn client_for(&self, scheme: &Scheme) -> Option<&oauth::Client> {
        self.clients.iter().find(|client| client.scheme == scheme.name).map(Arc::as_ref)
    }

    fn has_own(&self, scheme: &Scheme) -> bool {
        self.secret_for(scheme).is_some() || self.client_for(scheme).is_some()
    }

    /// An `Authorization` that goes with every request also serves a scheme that needs one.
    fn holds(&self, scheme: &Scheme) -> bool {
        let has_general = || self.secrets.iter().any(|secret| secret.scheme.is_none());
        self.has_own(scheme) || scheme.place.is_authorization() && has_general()
    }

    /// The first of an operation's alternatives that is fully held, with a secret of its own.
    fn chosen<'s>(&self, security: &[&'s [Scheme]]) -> &'s [Scheme] {
        let is_held = |set: &&[Scheme]| {
            set.iter().all(|it| self.holds(it)) && set.iter().any(|it| self.has_own(it))
        };
        security.iter().copied().find(is_held).unwrap_or_default()
    }

    /// These credentials with a token from the OAuth client that `security` chooses, if it chooses
    /// one. `refused` are such credentials, which the API has just turned down.
    pub(crate) async fn with_token(
        &self,
        security: &[&[Scheme]],
        cx: &Context,
        refused: Option<&Self>,
    ) -> Result<Option<Self>, Error> {
        for scheme in self.chosen(security) {
            if let (Some(client), Place::OAuth { scopes, .. }) =
                (self.client_for(scheme), scheme.place)
            {
                let refused =
                    refused.and_then(|it| it.secret_for(scheme)?.value.strip_prefix("Bearer "));
                let token = client.token(cx, scopes, refused).await?;
                let mut credentials = self.clone();
                credentials.secrets.extend(Secret::typed(
                    Some(scheme.name),
                    Place::Bearer,
                    &token,
                )?);
                return Ok(Some(credentials));
            }
        }
        Ok(None)
    }

    /// Adds the secrets that `security` asks for to a request.
    pub(crate) fn apply<B>(
        &self,
        security: &[&[Scheme]],
        request: &mut http::Request<B>,
    ) -> Result<(), Error> {
        let general = self.secrets.iter().filter(|secret| secret.scheme.is_none());
        let own = self.chosen(security).iter().filter_map(|scheme| self.secret_for(scheme));
        general.chain(own).try_for_each(|secret| {
            secret.apply(request).ok_or_else(|| {
                Error::other("A credential has characters that HTTP cannot carry. Copy it again.")
            })
        })
    }

    /// The user name of Basic credentials, or 32 bits of a hash, which are too few to give a token
    /// away.
    pub(crate) fn label(&self) -> String {
        let user = self.secrets.iter().find_map(|secret| {
            let (_, pair) =
                secret.value.split_once(' ').filter(|it| it.0.eq_ignore_ascii_case("basic"))?;
            let pair = String::from_utf8(STANDARD.decode(pair).ok()?).ok()?;
            // Some APIs take a key as the user name, with a short word or nothing as the password.
            let (user, password) = pair.split_once(':')?;
            (user.len() < 20 && password.len() > 1).then(|| user.to_owned())
        });
        let hash = || BuildHasherDefault::<DefaultHasher>::default().hash_one(self) as u32;
        match user {
            _ if self.is_empty() => "anonymous".to_owned(),
            Some(user) => user,
            None => format!("token-{:08x}", hash()),
        }
    }

    /// Removes the secrets from an error, since an API may quote what it was sent.
    pub(crate) fn redact(&self, text: &str) -> String {
        secrets::redact(text, self.secrets.iter().flat_map(Secret::spellings))
    }
}

impl Secret {
    /// The forms in which an API may quote it, the longest first.
    fn spellings(&self) -> Vec<String> {
        let with_scheme = self.value.split_once(' ').filter(|_| self.place.is_authorization());
        let (scheme, secret) = with_scheme.unwrap_or(("", &self.value));
        let mut spellings = vec![secret.to_owned()];
        if scheme.eq_ignore_ascii_case("basic")
            && let Ok(pair) = STANDARD.decode(secret)
            && let Some((_, password)) = String::from_utf8_lossy(&pair).split_once(':')
        {
            spellings.push(password.to_owned());
        }
        spellings
    }

    fn typed(
        scheme: Option<&'static str>,
        place: Place,
        typed: &str,
    ) -> Result<Option<Self>, Error> {
        let typed = typed.trim();
        if typed.is_empty() {
            return Ok(None);
        }
        let (place, value) = match place {
            Place::Basic => (AUTHORIZATION, format!("Basic {}", STANDARD.encode(typed))),
            Place::Bearer | Place::OAuth { .. } => match secrets::bare(typed, "Bearer ") {
                token if token.is_empty() || token.eq_ignore_ascii_case("Bearer") => {
                    return Ok(None);
                }
                token if token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                    (AUTHORIZATION, format!("Bearer {token}"))
                }
                _ => {
                    return Err(Error::other(
                        "the token has a space or a non-ASCII character inside it. \
                         Copy it again, whole and on one line.",
                    ));
                }
            },
            other => (other, typed.to_owned()),
        };
        Ok(Some(Self { scheme, place, value }))
    }

    fn apply<B>(&self, request: &mut http::Request<B>) -> Option<()> {
        let (name, value) = match self.place {
            Place::Query(name) => {
                let joint = if request.uri().query().is_some() { '&' } else { '?' };
                let pair = form_urlencoded::Serializer::new(String::new())
                    .append_pair(name, &self.value)
                    .finish();
                *request.uri_mut() = format!("{}{joint}{pair}", request.uri()).parse().ok()?;
                return Some(());
            }
            Place::Cookie(name) => {
                let others = request.headers().get(header::COOKIE).and_then(|v| v.to_str().ok());
                let others = others.map(|others| format!("{others}; ")).unwrap_or_default();
                (header::COOKIE, format!("{others}{name}={}", self.value))
            }
            Place::Header(name) => (name.parse().ok()?, self.value.clone()),
            Place::Bearer | Place::OAuth { .. } | Place::Basic => {
                (header::AUTHORIZATION, self.value.clone())
            }
        };
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        request.headers_mut().insert(name, value);
        Some(())
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Credentials({} hidden)", self.secrets.len() + self.clients.len())
    }
}
