//! What a server tells the sign-in page, and what a call learns from it.

#![cfg_attr(not(feature = "oauth"), expect(dead_code))]

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::BoxFuture;
use memos_mcp_tools::{Context, TokenCheck, Tools, endpoint::Place};

use crate::Server;

/// What the sign-in page calls a server's risky writes. By default they are deletes.
#[derive(Debug, Clone, Copy)]
pub struct RiskyWords {
    /// As in "never delete".
    pub verb: &'static str,
    /// As in "ask before deleting".
    pub doing: &'static str,
    /// A sentence or two on what counts as that.
    pub meaning: &'static str,
}

const DELETING: RiskyWords = RiskyWords {
    verb: "delete",
    doing: "deleting",
    meaning: "Deleting means the writes that this server marks as risky. Others can still overwrite.",
};

/// A line of text that the sign-in page asks for beside the token. It may be left empty.
#[derive(Debug, Clone, Copy)]
pub struct SignInField {
    /// Its key in [`SignIn::field`]. It is sealed in each token, so it must not change.
    pub name: &'static str,
    /// What the page calls it.
    pub label: &'static str,
    /// A sentence or two that the page shows under it.
    pub help: &'static str,
}

/// Among the extensions of the [`Caller`](memos_mcp_tools::Caller) of everyone who has signed in.
///
/// ```
/// use memos_mcp_serve::{Server, SignIn, SignInField};
/// use memos_mcp_tools::Context;
///
/// # let tools = memos_mcp_tools::Tools::new(memos_mcp_tools::Backend::http("http://api")?);
/// let field = SignInField { name: "shelf", label: "Only this shelf", help: "Empty means all." };
/// let server = Server::new("library", "1.0", tools).sign_in_field(field);
///
/// fn shelf(cx: &Context) -> Option<&str> {
///     cx.caller().extensions.get::<SignIn>()?.field("shelf")
/// }
/// # Ok::<(), memos_mcp_tools::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SignIn {
    /// Tells it from other sign-ins with the same API token.
    pub(crate) id: Arc<str>,
    pub(crate) fields: BTreeMap<String, String>,
}

impl SignIn {
    /// What the person typed into the [`SignInField`] of this name, unless they left it empty.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name).map(String::as_str)
    }
}

type Address = dyn Fn(Context) -> BoxFuture<'static, Option<String>> + Send + Sync;

pub struct SignInPage {
    pub api_name: String,
    pub api_address: Option<Box<Address>>,
    /// A URL, or a path below the API's address.
    pub token_page: Option<String>,
    pub token_help: Option<&'static str>,
    pub token_place: Place,
    pub token_prefix: Option<&'static str>,
    /// Neither the API's document nor its curation says how it takes a token.
    pub place_is_a_guess: bool,
    pub risky_words: RiskyWords,
    pub fields: Vec<SignInField>,
}

impl SignInPage {
    pub fn new(api_name: &str, token: Option<TokenCheck>, tools: &Tools) -> Self {
        Self {
            api_name: api_name.to_owned(),
            api_address: None,
            token_page: token.and_then(|token| token.page).map(str::to_owned),
            token_help: token.and_then(|token| token.help),
            token_place: token.map_or(Place::Bearer, |token| token.place),
            token_prefix: token.and_then(|token| token.prefix),
            place_is_a_guess: token.is_some_and(|it| it.prefix.is_none())
                && tools.schemes().is_empty(),
            risky_words: DELETING,
            fields: Vec::new(),
        }
    }
}

impl Server {
    /// For the sign-in page: what people call the API, and where they make a token. That is a
    /// URL, or a path below the [API's address](Self::api_address).
    #[must_use]
    pub fn token_page(mut self, api_name: impl Into<String>, url: impl Into<String>) -> Self {
        (self.page.api_name, self.page.token_page) = (api_name.into(), Some(url.into()));
        self
    }

    /// For the sign-in page: the address at which people know the API that gets their token.
    /// `find` runs as an anonymous caller each time that the page is shown.
    #[must_use]
    pub fn api_address<F, Fut>(mut self, find: F) -> Self
    where
        F: Fn(Context) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Option<String>> + Send + 'static,
    {
        self.page.api_address = Some(Box::new(move |cx| Box::pin(find(cx))));
        self
    }

    /// For the sign-in page: the words of its choices about risky writes.
    #[must_use]
    pub fn risky_words(mut self, words: RiskyWords) -> Self {
        self.page.risky_words = words;
        self
    }

    /// Adds a field to the sign-in page. Each call finds its value in its caller's [`SignIn`].
    #[must_use]
    pub fn sign_in_field(mut self, field: SignInField) -> Self {
        self.page.fields.push(field);
        self
    }
}
