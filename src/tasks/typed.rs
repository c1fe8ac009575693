//! The public names of the task tools' types, and the work that each input stands for.

use memos_mcp_tools::{Callable, Content, Context, Error};

#[cfg(feature = "history")]
pub use super::changes::{
    Changes, Entry as ChangeEntry, ListInput as ListChangesInput, UndoInput as UndoChangeInput,
    Undone,
};
pub use super::{
    attach::Input as AttachFileInput,
    bulk::Failure,
    edit::{Edit, Input as EditMemoInput, Output as Edited},
    merge::{Input as MergeMemosInput, Output as Merged},
    move_text::{Input as MoveTextInput, Move, Moved, Output as TextMoved},
    read_file::Input as ReadAttachmentInput,
    relations::{
        CreateInput as CreateMemoRelationInput, DeleteInput as DeleteMemoRelationInput,
        Deleted as RelationDeleted, Relation,
    },
    search::{
        hit::Hit,
        input::{Detail, GroupBy, Input as SearchMemosInput, Sort, States},
        notice::NotSearched,
        output::{Group, Output as Found},
        parts::{AttachedFile, Comment, FoundIn},
    },
    share::{Input as ShareMemoInput, Output as Shared},
    tags::{ListInput as ListTagsInput, RenameInput as RenameTagInput, Renamed, TagCount, Tags},
    text_change::{Left, Lines, Replace},
    update::{Input as UpdateMemosInput, Output as Updated},
};
pub use crate::search::{By, Has};
use crate::{api::Attachment, guards};

macro_rules! callable {
    ($input:ty => $result:ty, $work:path) => {
        impl Callable for $input {
            type Result = $result;

            fn perform(self, cx: &Context) -> impl Future<Output = Result<$result, Error>> + Send {
                Box::pin($work(guards::in_a_call(cx.clone()), self))
            }
        }
    };
}

callable!(SearchMemosInput => Found, super::search::search_memos);
callable!(ListTagsInput => Tags, super::tags::list_tags);
callable!(RenameTagInput => Renamed, super::tags::rename_tag);
callable!(EditMemoInput => Edited, super::edit::edit_memo);
callable!(UpdateMemosInput => Updated, super::update::update_memos);
callable!(MergeMemosInput => Merged, super::merge::merge_memos);
callable!(MoveTextInput => TextMoved, super::move_text::move_text);
callable!(CreateMemoRelationInput => Relation, super::relations::create);
callable!(DeleteMemoRelationInput => RelationDeleted, super::relations::delete);
callable!(ShareMemoInput => Shared, super::share::share_memo);
callable!(AttachFileInput => Attachment, super::attach::attach_file);
callable!(ReadAttachmentInput => Content, super::read_file::read_attachment);
#[cfg(feature = "history")]
callable!(ListChangesInput => Changes, super::changes::list_changes);
#[cfg(feature = "history")]
callable!(UndoChangeInput => Undone, super::changes::undo_change);
