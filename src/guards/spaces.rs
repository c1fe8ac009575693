//! Spaces. Deleting one takes everyone's memos with it.

use memos_mcp_tools::{Context, Empty, Error, Risk};

use super::{
    gate::{self, SHOWS_NOTHING},
    reads::user_or_me,
    record,
    results::page,
};
use crate::{Options, Trusted, api::*, client};

/// A Space by its title and name.
async fn label(cx: &Context, space: &str) -> Result<String, Error> {
    let space = client::send(cx, &SpaceGetSpaceInput { space: space.to_owned() }).await?;
    Ok(format!("the Space {} ({})", Risk::name(&space.title), space.name))
}

pub(super) async fn delete(cx: Context, input: SpaceDeleteSpaceInput) -> Result<Empty, Error> {
    let space = label(&cx, &input.space).await?;
    if input.force != Some(true) {
        return Err(Error::refused(format!(
            "Not deleted: {space} would take every memo and file in it with it, for good, whoever \
             wrote them. To delete it all the same, pass force: true."
        )));
    }
    let words =
        format!("Delete {space} for good, with every memo and file in it, whoever wrote them.");
    let passed = gate::check_other(&cx, words, "", "")?;
    record::write(&cx, passed, Vec::new(), client::send(&cx, &input)).await
}

pub(super) async fn invite(
    cx: Context,
    input: SpaceCreateSpaceInvitationInput,
) -> Result<SpaceInvitation, Error> {
    let space = client::send(&cx, &SpaceGetSpaceInput { space: input.space.clone() }).await?;
    let (person, name) = (Risk::name(&input.body.invitee), &space.name);
    let role = serde_json::to_string(&input.body.role)?;
    let words = format!("Invite {person} as {role} to {name}. They will read its memos, and this:");
    let passed =
        gate::check_other(&cx, words, &format!("{}\n{}", space.title, space.description), "")?;
    record::write(&cx, passed, Vec::new(), client::send(&cx, &input)).await
}

pub(super) async fn update(cx: Context, input: SpaceUpdateSpaceInput) -> Result<Space, Error> {
    let passed = if Options::of(&cx).trusted >= Trusted::Space {
        SHOWS_NOTHING
    } else {
        let words = format!("Show this to the members of {}:", label(&cx, &input.space).await?);
        gate::check_other(&cx, words, &serde_json::to_string(&input.body)?, "")?
    };
    record::write(&cx, passed, Vec::new(), client::send(&cx, &input)).await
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
