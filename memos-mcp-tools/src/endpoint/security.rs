//! An API's ways to authenticate.

/// One of an API's security schemes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scheme {
    /// The end of its environment variable's name, in capitals.
    pub name: &'static str,
    /// Where its secret goes.
    pub place: Place,
}

/// Where a secret goes in a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// `Authorization: Bearer`.
    Bearer,
    /// `Authorization: Bearer`, with a token that a client can also get by its id and secret.
    OAuth {
        /// Where it gets one.
        token_url: &'static str,
        /// The scopes that the operation needs, with spaces between.
        scopes: &'static str,
    },
    /// `Authorization: Basic`, from `user:password`.
    Basic,
    /// The header of this name.
    Header(&'static str),
    /// The query parameter of this name.
    Query(&'static str),
    /// The cookie of this name.
    Cookie(&'static str),
}

impl Place {
    pub(crate) fn is_bearer(self) -> bool {
        matches!(self, Self::Bearer | Self::OAuth { .. })
    }

    pub(crate) fn is_authorization(self) -> bool {
        match self {
            Self::Header(name) => name.eq_ignore_ascii_case("authorization"),
            other => other.is_bearer() || other == Self::Basic,
        }
    }
}
