//! Who can read a memo: by its visibility, Space, archiving, parents and share links.

use std::{collections::HashMap, fmt, sync::Mutex};

use memos_mcp_tools::{Context, Error, Risk};

use crate::{
    Trusted,
    api::{Memo, State, Visibility},
    client::{self, CommentVisibility, unpoisoned},
    guards::{Audience, Call, threads::MAX_DEPTH},
};

/// Whether each memo has a share link, asked once in a call.
pub(super) type Links = Mutex<HashMap<String, bool>>;

/// Those beside the caller who can read a memo.
#[derive(Debug, Clone)]
pub struct Readers {
    audience: Audience,
    /// Its name, if it has a share link.
    linked: Option<String>,
    /// The other person whose memo it is, or is under.
    owner: Option<String>,
}

impl Readers {
    /// The readers of `target`, if text from `source` would gain any there. That takes one request
    /// for a target that is not public.
    pub async fn gained(cx: &Context, source: &Memo, target: &Memo) -> Result<Option<Self>, Error> {
        if source.name == target.name {
            return Ok(None);
        }
        // Whoever has a link to the source cannot read the target by it.
        let (were, will) = (of(cx, source, &[], false).await?, of(cx, target, &[], true).await?);
        Ok((!will.are_among(&were.of_all(source))).then_some(will))
    }

    /// Whether all of them are among the others.
    pub(super) fn are_among(&self, others: &Self) -> bool {
        let is_everyone = others.audience.visibility == Visibility::Public;
        let is_signed_in = is_everyone || others.audience.visibility == Visibility::Protected;
        self.audience.is_within(&others.audience)
            && (self.linked.is_none() || self.linked == others.linked || is_everyone)
            && (self.owner.is_none() || self.owner == others.owner || is_signed_in)
    }

    pub(super) fn are_trusted(&self, trusted: Trusted) -> bool {
        let needed = match self.audience.visibility {
            Visibility::Private if self.owner.is_none() => Trusted::Private,
            Visibility::Space => Trusted::Space,
            Visibility::Private | Visibility::Protected => Trusted::Protected,
            _ => return false,
        };
        self.linked.is_none() && needed <= trusted
    }

    /// Those of them who can read all of the memo, which the archive keeps from the rest.
    pub(super) fn of_all(self, memo: &Memo) -> Self {
        if !is_archived(memo) {
            return self;
        }
        let audience = Audience { visibility: Visibility::Private, space: String::new() };
        Self { audience, linked: None, ..self }
    }
}

impl fmt::Display for Readers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let audience = match &self.audience.visibility {
            Visibility::Private => None,
            Visibility::Protected => Some("every signed-in user".to_owned()),
            Visibility::Space => {
                Some(format!("the members of {}", Risk::name(&self.audience.space)))
            }
            _ => return formatter.write_str("everyone on the internet"),
        };
        let owner = self.owner.as_deref().filter(|_| audience.is_none()).map(Risk::name);
        let link = self.linked.as_ref().map(|_| "anyone who has its share link".to_owned());
        let all: Vec<String> = [audience, owner, link].into_iter().flatten().collect();
        formatter.write_str(&all.join(" and "))
    }
}

/// Whether a write could give a memo more readers, judged without a request.
pub(super) fn may_widen(before: &Memo, after: &Memo) -> bool {
    !Audience::of(after).is_within(&Audience::of(before))
        || (is_archived(before) && !is_archived(after))
}

fn is_archived(memo: &Memo) -> bool {
    memo.state == Some(State::Archived)
}

/// Who can read any of this memo now. Archiving does not count, since a reference still shows the
/// start of its text, and its files and comments may stay readable.
///
/// `ancestors` are read if a comment's are not given.
pub(super) async fn of(
    cx: &Context,
    memo: &Memo,
    ancestors: &[Memo],
    may_have_link: bool,
) -> Result<Readers, Error> {
    let mut readers = Readers { audience: Audience::of(memo), linked: None, owner: None };
    if readers.audience.visibility == Visibility::Public {
        return Ok(readers);
    }
    let mut authors = vec![memo.creator.clone()];
    let mut parent = memo.parent.clone();
    while !parent.is_empty() && authors.len() < MAX_DEPTH {
        let above = match ancestors.iter().find(|known| known.name == parent) {
            Some(known) => known.clone(),
            None => match client::memo(cx, &parent).await {
                Ok(above) => above,
                Err(error) if error.status() == Some(http::StatusCode::NOT_FOUND) => break,
                Err(error) if client::is_hidden(&error) => {
                    authors.push("the author of the memo that it is under".to_owned());
                    break;
                }
                Err(error) => return Err(error),
            },
        };
        let follows = client::release(cx).await?.comment_visibility() != CommentVisibility::Own;
        if follows && !Audience::of(&above).is_within(&readers.audience) {
            readers.audience = Audience::of(&above);
        }
        authors.push(above.creator);
        parent = above.parent;
    }
    authors.retain(|author| !author.is_empty());
    let mut is_own = true;
    if !authors.is_empty() {
        let me = client::me(cx).await?;
        is_own = memo.creator.is_empty() || memo.creator == me.name;
        readers.owner = authors.into_iter().find(|author| *author != me.name);
    }
    // Memos tells only an author of a memo's links.
    if may_have_link && is_own && has_link(cx, memo).await? {
        readers.linked = Some(memo.name.clone());
    }
    Ok(readers)
}

/// Whether one of the caller's memos or comments has a share link.
pub(in crate::guards) async fn has_link(cx: &Context, memo: &Memo) -> Result<bool, Error> {
    if !memo.parent.is_empty() && !client::release(cx).await?.shares_comments() {
        return Ok(false);
    }
    let name = &memo.name;
    let links = Call::of(cx).map(|call| &call.gate.links);
    if let Some(known) = links.and_then(|links| unpoisoned(links).get(name).copied()) {
        return Ok(known);
    }
    client::pace(cx).await?;
    let has_link = !client::live_links(cx, name).await?.is_empty();
    if let Some(links) = links {
        unpoisoned(links).insert(name.clone(), has_link);
    }
    Ok(has_link)
}
