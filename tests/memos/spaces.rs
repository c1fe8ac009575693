//! Spaces where Memos has them, and a clear error where it does not.

use serde_json::json;

use crate::scene::{names, scenario_with};
use crate::support::{Client, Memos, Release, assert_mentions, each};

const FLAGS: [&str; 2] = ["--toolsets", "all"];

/// Runs on the releases with Spaces, where ana and ben are in `spaces/team`.
async fn in_a_team(steps: impl AsyncFn(&Memos, &Client)) {
    scenario_with(&FLAGS, async |memos, tools| {
        if memos.release >= Release::V0_31 {
            memos.ana.post("spaces?spaceId=team", json!({"title": "Team"})).await;
            memos
                .ana
                .post("spaces/team/invitations", json!({"invitee": "users/ben", "role": "USER"}))
                .await;
            memos.ben.post("spaces/team/invitations/ben:accept", json!({})).await;
            steps(memos, tools).await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_space_is_made_changed_and_listed() {
    in_a_team(async |memos, tools| {
        tools
            .ok(
                "space_create_space",
                json!({"spaceId": "club", "body": {"title": "Club", "description": "Chess"}}),
            )
            .await;
        tools
            .ok(
                "space_update_space",
                json!({"space": "spaces/club", "body": {"icon": {"emoji": "♟️"}}}),
            )
            .await;
        tools
            .ok("space_update_space", json!({"space": "club", "body": {"title": "The club"}}))
            .await;
        for space in [
            memos.ana.get("spaces/club").await,
            tools.ok("space_get_space", json!({"space": "club"})).await,
        ] {
            assert_eq!(
                [&space["title"], &space["description"], &space["icon"]["emoji"]],
                ["The club", "Chess", "♟️"]
            );
        }
        assert_eq!(
            names(&tools.ok("space_list_spaces", json!({})).await["spaces"]),
            ["spaces/club", "spaces/team"]
        );
    })
    .await;
}

#[tokio::test]
async fn invitations_are_made_withdrawn_declined_and_accepted() {
    in_a_team(async |memos, ana| {
        let ben = &memos.tools_as(&memos.ben, &FLAGS).await;
        memos.ana.post("spaces?spaceId=club", json!({"title": "Club"})).await;
        let name = "spaces/club/invitations/ben";
        let answers = [(ana, "space_delete_space_invitation"), (ben, "space_decline_space_invitation"), (ben, "space_accept_space_invitation")];
        for (who, answer) in answers {
            assert!(!memos.ana.exists("spaces/club/members/ben").await);
            ana.ok("space_create_space_invitation", json!({"space": "club", "body": {"invitee": "users/ben", "role": "USER"}})).await;
            assert_eq!(names(&ana.ok("space_list_space_invitations", json!({"space": "club"})).await["spaceInvitations"]), [name]);
            assert_eq!(names(&ben.ok("space_list_user_space_invitations", json!({})).await["spaceInvitations"]), [name]);
            assert_eq!(ben.ok("space_get_space_invitation", json!({"space": "club", "invitation": "ben"})).await["role"], "USER");
            who.ok(answer, json!({"space": "spaces/club", "invitation": name})).await;
            assert!(!memos.ana.exists(name).await);
        }
        assert!(memos.ana.exists("spaces/club/members/ben").await);
    })
    .await;
}

#[tokio::test]
async fn members_are_listed_promoted_and_removed() {
    in_a_team(async |memos, tools| {
        let listed = tools.ok("space_list_space_members", json!({"space": "team"})).await;
        assert_eq!(each(&listed["spaceMembers"], "/user"), ["users/ana", "users/ben"]);
        tools
            .ok(
                "space_update_space_member",
                json!({"space": "team", "member": "ben", "body": {"role": "ADMIN"}}),
            )
            .await;
        assert_eq!(memos.ana.get("spaces/team/members/ben").await["role"], "ADMIN");
        let member = json!({"space": "team", "member": "spaces/team/members/ben"});
        assert_eq!(tools.ok("space_get_space_member", member.clone()).await["role"], "ADMIN");
        tools
            .refused(
                "space_delete_space_member",
                json!({"space": "team", "member": "spaces/other/members/ben"}),
            )
            .await;
        tools.ok("space_delete_space_member", member).await;
        assert!(!memos.ana.exists("spaces/team/members/ben").await);
    })
    .await;
}

#[tokio::test]
async fn deleting_a_space_needs_force() {
    in_a_team(async |memos, tools| {
        memos.ben.memo_with("bens", json!({"content": "x", "space": "spaces/team"})).await;
        for arguments in [json!({"space": "team"}), json!({"space": "team", "force": false})] {
            assert_mentions(
                &tools.refused("space_delete_space", arguments).await,
                &["force", "memo"],
            );
        }
        assert!(memos.ben.exists("memos/bens").await);
        tools.ok("space_delete_space", json!({"space": "team", "force": true})).await;
        assert!(!memos.ben.exists("memos/bens").await && !memos.ana.exists("spaces/team").await);
    })
    .await;
}

#[tokio::test]
async fn a_memo_moves_in_and_out_and_its_comments_share_its_space() {
    in_a_team(async |memos, tools| {
        let placed = json!({"content": "x", "space": "spaces/team", "visibility": "SPACE"});
        tools.ok("memo_create_memo", json!({"memoId": "abc", "body": placed})).await;
        let ben = memos.tools_as(&memos.ben, &[]).await;
        ben.ok("memo_create_memo_comment", json!({"memo": "abc", "commentId": "c", "body": {"content": "x"}})).await;
        let comment = memos.ana.get("memos/c").await;
        assert_eq!([&comment["space"], &comment["visibility"]], ["spaces/team", "SPACE"]);
        assert_eq!(names(&ben.ok("memo_list_memos", json!({"filter": r#"space == "spaces/team""#})).await["memos"]), ["memos/abc"]);

        tools.ok("memo_update_memo", json!({"memo": "abc", "body": {"content": "y"}})).await;
        assert_eq!(memos.ana.get("memos/abc").await["space"], "spaces/team");
        tools.ok("memo_update_memo", json!({"memo": "abc", "updateMask": "space,visibility", "body": {"space": null, "visibility": "PRIVATE"}})).await;
        assert_eq!(memos.ana.get("memos/abc").await.get("space"), None);
        tools.ok("memo_update_memo", json!({"memo": "abc", "body": {"space": "spaces/team"}})).await;
        assert_eq!(memos.ana.get("memos/abc").await["space"], "spaces/team");
    })
    .await;
}

#[tokio::test]
async fn without_spaces_each_use_of_one_is_a_clear_error() {
    scenario_with(&FLAGS, async |memos, tools| {
        if memos.release >= Release::V0_31 {
            return;
        }
        let before =
            memos.ana.memo_with("abc", json!({"content": "x", "visibility": "PROTECTED"})).await;
        let calls = [
            ("space_list_spaces", json!({})),
            ("space_list_user_space_invitations", json!({})),
            ("space_create_space", json!({"body": {"title": "Team"}})),
            ("space_delete_space", json!({"space": "team", "force": true})),
            ("memo_create_memo", json!({"body": {"content": "x", "visibility": "SPACE"}})),
            ("memo_create_memo", json!({"body": {"content": "x", "space": "spaces/team"}})),
            ("memo_update_memo", json!({"memo": "abc", "body": {"visibility": "SPACE"}})),
            ("memo_update_memo", json!({"memo": "abc", "body": {"space": "spaces/team"}})),
        ];
        for (tool, arguments) in calls {
            assert_mentions(&tools.refused(tool, arguments).await, &["Space", "0.31"]);
        }
        assert_eq!(memos.ana.memos("").await, [before]);
    })
    .await;
}
