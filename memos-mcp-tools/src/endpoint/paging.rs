//! How a listing is split into pages. Every place is a JSON pointer: into the result for a field,
//! and into the arguments for an argument.

/// The parts of a listing.
#[derive(Debug, Clone, Copy)]
pub struct Paging {
    /// The list of items. A reply that is a bare list has it at `/result`.
    pub items: &'static str,
    /// How the next page is asked for.
    pub by: By,
    /// The field that counts the items of all pages.
    pub total: Option<&'static str>,
    /// The field that counts the pages.
    pub pages: Option<&'static str>,
    /// The field that is false or empty on the last page, and only there.
    pub more: Option<&'static str>,
    /// The argument that limits a listing which has no way to its next page.
    pub size: Option<&'static str>,
}

impl Paging {
    /// A listing whose reply counts nothing.
    pub const fn new(items: &'static str, by: By) -> Self {
        Self { items, by, total: None, pages: None, more: None, size: None }
    }
}

/// How the next page is asked for.
#[derive(Debug, Clone, Copy)]
pub enum By {
    /// No way is known, but a `Link` header may still name arguments.
    Nothing,
    /// By its number.
    Page {
        /// The argument that takes the number.
        argument: &'static str,
        /// The number of the first page, if that is known.
        first: Option<u64>,
    },
    /// By how many items come before it.
    Offset {
        /// The argument that takes the count.
        argument: &'static str,
        /// What it is for the first item: 0 or 1.
        first: u64,
    },
    /// By a token that the reply gives.
    Token {
        /// The argument that takes the token.
        argument: &'static str,
        /// The field that gives it.
        next: &'static str,
    },
    /// By a field of the last item.
    LastItem {
        /// The argument that takes the field's value.
        argument: &'static str,
        /// The field, within an item.
        field: &'static str,
    },
    /// By the query of a URL that the reply gives.
    Link {
        /// The field that gives the URL. Without one, it is in the `Link` header.
        field: Option<&'static str>,
        /// The query parameters that the curation hides, which a link may not set.
        hidden: &'static [&'static str],
    },
}
