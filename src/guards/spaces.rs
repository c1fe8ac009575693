//! Spaces. Deleting one takes everyone's memos with it.

use memos_mcp_tools::{Context, Empty, Error, Next, Tools, resource_id};

use super::identity::user_or_me;
use crate::api::{self, *};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(delete).wrap(invitations);
}

async fn delete(
    cx: Context,
    input: SpaceDeleteSpaceInput,
    next: Next<SpaceDeleteSpaceInput>,
) -> Result<Empty, Error> {
    if input.force == Some(true) {
        return next.run(&cx, input).await;
    }
    let id = resource_id("spaces/{space}", &input.space)?;
    let space = api::space_get_space(&cx, SpaceGetSpaceInput { space: id.to_owned() }).await?;
    Err(Error::refused(format!(
        "Not deleted: {} {:?} would take every memo and file in it with it, for good, whoever \
         wrote them. To delete it all the same, pass force: true.",
        space.name, space.title
    )))
}

async fn invitations(
    cx: Context,
    mut input: SpaceListUserSpaceInvitationsInput,
    next: Next<SpaceListUserSpaceInvitationsInput>,
) -> Result<ListUserSpaceInvitationsResponse, Error> {
    input.user = Some(user_or_me(&cx, input.user.take()).await?);
    next.run(&cx, input).await
}
