//! Finding out which Memos it is: at first, by its answers, and again after an upgrade.

use serde_json::json;

use crate::scene::{all, names};
use crate::support::{Client, Memos, Release, assert_mentions, each};

/// A notebook on which each step of [`probe`] depends on the release.
async fn notebook(release: Release) -> Memos {
    let memos = Memos::playing(release).await;
    for id in ["a", "b", "c"] {
        memos.ana.memo_with(id, json!({"content": "#tag", "visibility": "PUBLIC"})).await;
    }
    memos.comment(&memos.ana, "a", "aside", "#aside").await;
    memos
}

const PROBES: usize = 9;

async fn probe(memos: &Memos, tools: &Client, step: usize) {
    match step {
        0 => assert_eq!(
            names(&all(tools, "memo_list_memos", json!({"pageSize": 2}), "memos").await),
            ["memos/c", "memos/b", "memos/a"]
        ),
        1 => assert_eq!(
            names(&tools.ok("memo_list_memo_comments", json!({"memo": "a"})).await["memos"]),
            ["memos/aside"]
        ),
        2 => {
            let comment = tools
                .ok("memo_create_memo_comment", json!({"memo": "b", "body": {"content": "x"}}))
                .await;
            let stored = memos.ana.get(comment["name"].as_str().unwrap()).await;
            assert_eq!([&stored["parent"], &stored["visibility"]], ["memos/b", "PUBLIC"]);
        }
        3 => {
            tools
                .ok(
                    "memo_upsert_memo_reaction",
                    json!({"memo": "c", "body": {"reaction": {"reactionType": "👍"}}}),
                )
                .await;
            assert_eq!(each(&memos.ana.get("memos/c").await["reactions"], "/reactionType"), ["👍"]);
        }
        4 => {
            assert_eq!(tools.ok("user_list_memo_views", json!({})).await, json!({"memoViews": []}))
        }
        5 => assert_eq!(
            tools.ok("list_tags", json!({})).await,
            json!({"tags": [{"tag": "tag", "count": 3}]})
        ),
        6 => assert_eq!(
            names(&tools.ok("search_memos", json!({"after": "2020-01-01"})).await["memos"]).len(),
            3
        ),
        7 => assert_eq!(
            tools.call("space_list_spaces", json!({})).await.is_ok(),
            memos.release >= Release::V0_31
        ),
        _ => assert_mentions(
            &tools.refused("memo_delete_memo", json!({"memo": "a"})).await,
            &["aside"],
        ),
    }
}

async fn assert_works(release: Release, reported: &str) {
    println!("{release:?} reporting {reported}");
    let memos = notebook(release).await;
    memos.server().report_version(reported);
    let tools = memos.tools().await;
    for step in 0..PROBES {
        probe(&memos, &tools, step).await;
    }
}

#[tokio::test]
async fn a_build_from_source_is_known_by_its_answers() {
    for release in Release::ALL {
        assert_works(release, "dev").await;
    }
    assert_works(Release::V26_11_1, "26.11").await;
    assert_works(Release::V26_11_2, "26.11").await;
}

#[tokio::test]
async fn candidates_and_releases_in_between_are_known() {
    assert_works(Release::V0_27, "0.28.0").await;
    assert_works(Release::V26_10, "26.10-rc.1").await;
    assert_works(Release::V26_10, "26.11.0").await;
    assert_works(Release::V26_11_2, "26.11.2-rc.1").await;
}

#[tokio::test]
async fn a_newer_one_is_taken_for_the_newest_known() {
    for version in ["26.11.3", "26.11.10", "26.12", "27.1.0"] {
        assert_works(Release::V26_11_2, version).await;
    }
}

#[tokio::test]
async fn an_older_one_is_told_the_supported_range() {
    let memos = Memos::playing(Release::V0_27).await;
    let tools = memos.tools().await;
    for version in ["0.26.2", "0.9.0"] {
        memos.server().report_version(version);
        assert_mentions(
            &tools.refused("memo_create_memo", json!({"body": {"content": "x"}})).await,
            &[version, "0.27", "26.11"],
        );
    }
    assert!(memos.ana.memos("").await.is_empty());
    memos.server().report_version("0.27.1");
    tools.ok("memo_list_memos", json!({})).await;
}

/// Whichever call comes first after the upgrade must already be right.
#[tokio::test]
async fn an_upgrade_is_noticed_while_running() {
    let neighbours = Release::ALL.windows(2).map(|pair| (pair[0], pair[1]));
    for (old, new) in
        neighbours.chain([(Release::V0_30, Release::V0_31), (Release::V0_27, Release::V26_11_2)])
    {
        for step in 0..PROBES {
            println!("{old:?} to {new:?}, probe {step}");
            let mut memos = notebook(old).await;
            let tools = memos.tools().await;
            tools.ok("memo_get_memo", json!({"memo": "a"})).await;
            memos.upgrade(new);
            probe(&memos, &tools, step).await;
        }
    }
}

#[tokio::test]
async fn a_walk_goes_on_across_an_upgrade() {
    let mut memos = notebook(Release::V0_29).await;
    let tools = memos.tools().await;
    let first = tools.ok("memo_list_memos", json!({"pageSize": 1})).await;
    memos.upgrade(Release::V26_11_2);
    let rest = tools.ok("memo_list_memos", json!({"pageToken": first["nextPageToken"]})).await;
    assert_eq!(names(&rest["memos"]), ["memos/b", "memos/a"]);
}

#[tokio::test]
async fn starting_and_listing_ask_nothing_and_the_version_is_asked_once() {
    for release in Release::ALL {
        let memos = notebook(release).await;
        let tools = memos.stdio(&[]).await;
        tools.tools().await;
        assert!(memos.take_requests().is_empty());

        memos.ana.memo("private", "x").await;
        tools.ok("memo_get_memo", json!({"memo": "private"})).await;
        memos.take_requests();
        // A public memo comes with a wrong token too, so the token is checked beside it.
        for (memo, requests) in [("private", 1), ("a", 2)] {
            tools.ok("memo_get_memo", json!({"memo": memo})).await;
            assert_eq!(memos.take_requests().len(), requests, "{release:?}");
        }
    }
}

#[tokio::test]
async fn a_private_build_from_source_is_still_recognised() {
    for release in Release::ALL.into_iter().filter(|release| *release >= Release::V0_30) {
        let memos = notebook(release).await;
        memos.server().make_private();
        memos.server().report_version("dev");
        // A first caller with no token must not settle the version for those who follow.
        let served = memos.serve(&[]).await;
        served.client("").await.refused("memo_list_memos", json!({})).await;
        let tools = served.client(&memos.ana.token).await;
        for step in 0..PROBES {
            probe(&memos, &tools, step).await;
        }
    }
}
