//! Spaces. Deleting one takes everyone's memos with it.

use memos_mcp_tools::{Context, Empty, Error};

use super::{reads::user_or_me, results::page};
use crate::{api::*, client};

pub(super) async fn delete(cx: Context, input: SpaceDeleteSpaceInput) -> Result<Empty, Error> {
    if input.force == Some(true) {
        return client::send(&cx, &input).await;
    }
    let space = client::send(&cx, &SpaceGetSpaceInput { space: input.space }).await?;
    Err(Error::refused(format!(
        "Not deleted: {} {} would take every memo and file in it with it, for good, whoever \
         wrote them. To delete it all the same, pass force: true.",
        space.name,
        client::quote(&space.title)
    )))
}

/// Defines the guard of a listing whose items have a `name`.
macro_rules! listing {
    ($function:ident, $input:ident, $output:ident, $items:ident, $place:literal) => {
        pub(super) async fn $function(cx: Context, input: $input) -> Result<$output, Error> {
            let read = |page_token| async {
                let mut input = input.clone();
                (input.page_token, input.page_size) = (page_token, None);
                client::send(&cx, &input).await.map(|page| (page.$items, page.next_page_token))
            };
            let size = input.page_size.map_or(usize::MAX, |size| client::page_size(Some(size)));
            let (token, count) = (input.page_token.as_deref(), size.saturating_add(1));
            let rows = client::list_by_name(read, |item| item.name.clone(), token, count).await?;
            let ($items, next_page_token) = page(&cx, $place, rows, size);
            Ok($output { $items, next_page_token, ..Default::default() })
        }
    };
}

listing!(list, SpaceListSpacesInput, ListSpacesResponse, spaces, "/spaces");
listing!(
    members,
    SpaceListSpaceMembersInput,
    ListSpaceMembersResponse,
    space_members,
    "/spaceMembers"
);
listing!(
    invitations,
    SpaceListSpaceInvitationsInput,
    ListSpaceInvitationsResponse,
    space_invitations,
    "/spaceInvitations"
);
listing!(
    invitations_of_user,
    SpaceListUserSpaceInvitationsInput,
    ListUserSpaceInvitationsResponse,
    space_invitations,
    "/spaceInvitations"
);

pub(super) async fn own_invitations(
    cx: Context,
    mut input: SpaceListUserSpaceInvitationsInput,
) -> Result<ListUserSpaceInvitationsResponse, Error> {
    input.user = Some(user_or_me(&cx, input.user.take()).await?);
    invitations_of_user(cx, input).await
}
