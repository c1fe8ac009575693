//! A caller's secrets, and how they get into a request and stay out of everything else.

use std::fmt;

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderMap, HeaderValue, header};

use crate::{
    Error,
    endpoint::{Place, Scheme},
};

const AUTHORIZATION: Place = Place::Header("authorization");

/// What a caller authenticates with. Printing it shows no secret.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Credentials(Vec<Secret>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Secret {
    /// The scheme that it is for. Without one, it goes with every request.
    scheme: Option<&'static str>,
    place: Place,
    value: String,
}

impl Credentials {
    /// A bearer token as people paste it: spaces, quotes and a leading `Bearer ` are dropped,
    /// and an empty one is no credential.
    pub fn bearer(token: &str) -> Result<Self, Error> {
        Ok(Self(Secret::typed(None, Place::Bearer, token)?.into_iter().collect()))
    }

    /// The operator's credentials: a bearer token from `PREFIX_TOKEN`, and each scheme's secret
    /// from `PREFIX_NAME`, after the scheme's [`name`](Scheme::name).
    pub fn from_env(prefix: &str, schemes: &[Scheme]) -> Result<Self, Error> {
        let named = schemes
            .iter()
            .map(|scheme| (format!("{prefix}_{}", scheme.name), Some(scheme.name), scheme.place));
        let token = format!("{prefix}_TOKEN");
        let token_is_free = !named.clone().any(|(variable, ..)| variable == token);
        let mut secrets = Vec::new();
        for (variable, scheme, place) in
            named.chain(token_is_free.then_some((token, None, Place::Bearer)))
        {
            let value = std::env::var_os(&variable).unwrap_or_default();
            let secret = Secret::typed(scheme, place, &value.to_string_lossy());
            secrets.extend(secret.map_err(|error| Error::other(format!("{variable}: {error}")))?);
        }
        Ok(Self(secrets))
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
                Place::Bearer | Place::Basic => None,
                Place::Header(name) | Place::Query(name) => text(name),
                Place::Cookie(name) => text("cookie")?.split(';').find_map(|pair| {
                    Some(pair.trim().strip_prefix(name)?.strip_prefix('=')?.to_owned())
                }),
            }?;
            Some(Secret { scheme: Some(scheme.name), place: scheme.place, value })
        });
        Self(own.into_iter().chain(keys).collect())
    }

    /// Whether the caller is anonymous.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the secrets that `security` asks for to a request.
    pub(crate) fn apply<B>(
        &self,
        security: &[&[Scheme]],
        request: &mut http::Request<B>,
    ) -> Result<(), Error> {
        let find =
            |scheme: &Scheme| self.0.iter().find(|secret| secret.scheme == Some(scheme.name));
        let chosen = security
            .iter()
            .find(|schemes| !schemes.is_empty() && schemes.iter().all(|one| find(one).is_some()))
            .map_or(&[][..], |schemes| schemes);
        let general = self.0.iter().filter(|secret| secret.scheme.is_none());
        general.chain(chosen.iter().filter_map(find)).try_for_each(|secret| {
            secret.apply(request).ok_or_else(|| {
                Error::other("A credential has characters that HTTP cannot carry. Copy it again.")
            })
        })
    }

    /// Removes the secrets from an error, since an API may quote what it was sent.
    pub(crate) fn redact(&self, text: &str) -> String {
        // Blanking a few letters wherever they occur would garble the message.
        let spellings = self.0.iter().flat_map(Secret::spellings).filter(|one| one.len() >= 6);
        spellings.fold(text.to_owned(), |text, spelling| {
            let encoded: String = form_urlencoded::byte_serialize(spelling.as_bytes()).collect();
            text.replace(&spelling, "[secret]").replace(&encoded, "[secret]")
        })
    }
}

impl Secret {
    /// The forms in which an API may quote it, the longest first.
    fn spellings(&self) -> Vec<String> {
        let with_scheme = self.value.split_once(' ').filter(|_| self.place == AUTHORIZATION);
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
            Place::Bearer => {
                let mut words = typed.trim_matches(['"', '\'']).split_whitespace().peekable();
                words.next_if(|word| word.eq_ignore_ascii_case("bearer"));
                match (words.next(), words.next()) {
                    (None, _) => return Ok(None),
                    (Some(token), None) if token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                        (AUTHORIZATION, format!("Bearer {token}"))
                    }
                    _ => {
                        return Err(Error::other(
                            "the token has a space or a non-ASCII character inside it. \
                             Copy it again, whole and on one line.",
                        ));
                    }
                }
            }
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
            Place::Bearer | Place::Basic => (header::AUTHORIZATION, self.value.clone()),
        };
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        request.headers_mut().insert(name, value);
        Some(())
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Credentials({} hidden)", self.0.len())
    }
}
