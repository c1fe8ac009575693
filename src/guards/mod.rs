//! The wrappers that keep a plausible call from losing a note, a file or a link.
//!
//! They wrap operations, not tools, so they hold for every tool and every typed caller.

mod attachments;
mod comments;
mod create;
mod delete;
mod identity;
mod listings;
mod locks;
mod memos;
mod names;
mod paging;
mod reactions;
mod relations;
mod spaces;
mod threads;
mod update;

use memos_mcp_tools::Tools;

pub use self::{
    identity::{check_token, me},
    listings::{all_attachments, all_comments, all_reactions, all_relations, every},
    locks::lock,
    memos::{read_for_change, read_memo},
    names::{attachment_name, memo_name},
    paging::{MAX_PAGE_SIZE, page_size, seconds, token_at},
    relations::change_references,
};

pub fn add(tools: &mut Tools) {
    tools.provide(locks::Locks::default());
    // First, so that it is nearest to Memos and sees every page that the others read.
    identity::add(tools);
    attachments::add(tools);
    comments::add(tools);
    create::add(tools);
    delete::add(tools);
    listings::add(tools);
    memos::add(tools);
    paging::add(tools);
    reactions::add(tools);
    relations::add(tools);
    spaces::add(tools);
    update::add(tools);
}
