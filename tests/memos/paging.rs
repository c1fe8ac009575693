//! A walk through the memos skips none, whatever happens to those already seen.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::scene::{OLD, all, names, scenario};
use crate::support::{Memos, Release, assert_mentions, each};

#[tokio::test]
async fn archiving_each_page_hides_nothing() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        let archive = async |page: &Value| {
            for name in names(&page["memos"]) {
                ana.patch(name, json!({"state": "ARCHIVED"})).await;
            }
        };
        for n in 0..32 {
            ana.memo(&format!("m{n}"), "x").await;
        }
        let first = ana.get("memos?pageSize=10").await;
        archive(&first).await;
        let token = first["nextPageToken"].as_str().unwrap().replace('=', "%3D");
        let second = ana.get(&format!("memos?pageToken={token}")).await;
        assert_eq!(second["memos"][0]["name"], "memos/m11", "Memos' own token skips ten");
        for name in names(&first["memos"]) {
            ana.patch(name, json!({"state": "NORMAL"})).await;
        }

        let (mut arguments, mut sizes) = (json!({"pageSize": 10}), Vec::new());
        while sizes.is_empty() || !arguments["pageToken"].is_null() {
            let page = tools.ok("memo_list_memos", arguments.clone()).await;
            archive(&page).await;
            sizes.push(names(&page["memos"]).len());
            arguments["pageToken"] = page["nextPageToken"].clone();
        }
        assert_eq!(sizes, [10, 10, 10, 2]);
        assert!(ana.memos("").await.is_empty());
    })
    .await;
}

#[tokio::test]
async fn deleting_the_next_memo_skips_no_other() {
    scenario(async |memos, tools| {
        for n in 0..9 {
            memos.ana.memo_with(&format!("m{n}"), json!({"content": "x", "createTime": OLD})).await;
        }
        let first = tools.ok("memo_list_memos", json!({"pageSize": 3})).await;
        memos.ana.delete("memos/m5").await;
        let rest = all(
            tools,
            "memo_list_memos",
            json!({"pageSize": 3, "pageToken": first["nextPageToken"]}),
            "memos",
        )
        .await;
        let seen: BTreeSet<_> = names(&first["memos"]).into_iter().chain(names(&rest)).collect();
        assert_eq!(seen.len(), 8, "{seen:?}");
    })
    .await;
}

#[tokio::test]
async fn a_page_has_fifty_memos_on_every_release() {
    scenario(async |memos, tools| {
        for n in 0..51 {
            memos.ana.memo(&format!("m{n}"), "x").await;
        }
        assert_eq!(names(&tools.ok("memo_list_memos", json!({})).await["memos"]).len(), 50);
    })
    .await;
}

#[tokio::test]
async fn a_damaged_token_is_an_error() {
    scenario(async |memos, tools| {
        memos.ana.memo("a", "x").await;
        for token in ["nonsense", "AAAA", "é", "e30", "1", "../"] {
            assert_mentions(
                &tools.refused("memo_list_memos", json!({"pageToken": token})).await,
                &["token"],
            );
        }
    })
    .await;
}

#[tokio::test]
async fn more_memos_in_one_second_than_memos_puts_on_a_page() {
    let memos = Memos::start().await;
    for n in 0..1030 {
        memos.ana.memo_with(&format!("m{n}"), json!({"content": "x", "createTime": OLD})).await;
    }
    let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "0"]).await;
    let listed = all(&tools, "memo_list_memos", json!({"pageSize": 505}), "memos").await;
    assert_eq!(names(&listed), (0..1030).rev().map(|n| format!("memos/m{n}")).collect::<Vec<_>>());
}

#[tokio::test]
async fn dates_at_the_ends_of_the_calendar_are_paged_like_any_other() {
    scenario(async |memos, tools| {
        let is_mysql = std::env::var("MEMOS_TEST_DATABASE").is_ok_and(|it| it.starts_with("mysql"));
        // MySQL's calendar is shorter.
        let times = if is_mysql {
            ["1970-01-01T00:00:01Z", OLD, "2038-01-19T00:00:00Z", "2038-01-19T03:14:07Z"]
        } else {
            ["1900-01-01T00:00:00Z", OLD, "9999-12-31T00:00:00Z", "9999-12-31T23:59:59Z"]
        };
        for (n, time) in times.iter().enumerate() {
            memos
                .ana
                .memo_with(&format!("m{n}"), json!({"content": n.to_string(), "createTime": time}))
                .await;
        }
        for (order, expected) in [("create_time asc", "0123"), ("create_time desc", "3210")] {
            let listed =
                all(tools, "memo_list_memos", json!({"orderBy": order, "pageSize": 1}), "memos")
                    .await;
            assert_eq!(each(&listed, "/content").concat(), expected);
        }
    })
    .await;
}

#[tokio::test]
async fn the_largest_page_is_read_in_parts_that_memos_can_serve() {
    let memos = Memos::start().await;
    // The page ends with m3, the newest of the four that share the first second.
    for n in 0..1003 {
        let time = Timestamp::from_second(1_700_000_000 + n.max(3)).unwrap().to_string();
        memos.ana.memo_with(&format!("m{n}"), json!({"content": "x", "createTime": time})).await;
    }
    let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "0"]).await;
    let first = tools.ok("memo_list_memos", json!({"pageSize": 1000})).await;
    assert_eq!(first["memos"][999]["name"], "memos/m3");
    let requests = memos.take_requests();
    let size = |query| form_urlencoded::parse(query).find(|(key, _)| key == "pageSize");
    let queries = requests
        .iter()
        .filter(|it| !it.uri.to_string().contains("pageSize=1&"))
        .filter_map(|it| size(it.uri.query()?.as_bytes()));
    let sizes: Vec<usize> = queries.map(|(_, size)| size.parse().unwrap()).collect();
    assert!(sizes.len() == 4 && sizes.iter().all(|size| *size <= 260), "{sizes:?}");
    let rest = async || {
        let page = tools.ok("memo_list_memos", json!({"pageToken": first["nextPageToken"]})).await;
        assert_eq!(names(&page["memos"]), ["memos/m2", "memos/m1", "memos/m0"]);
    };
    rest().await;
    memos.ana.delete("memos/m3").await;
    rest().await;
}

const ORDERS: [&str; 6] = [
    "",
    "create_time asc",
    "update_time desc",
    "update_time asc",
    "pinned",
    "pinned, update_time asc",
];

#[tokio::test]
async fn random_walks_skip_nothing() {
    scenario(async |memos, _| {
        for (index, order) in ORDERS.into_iter().enumerate() {
            walk(memos, order, memos.release as u64 * 100 + index as u64).await;
        }
    })
    .await;
}

#[tokio::test]
async fn nor_do_walks_where_a_setting_changes_the_order() {
    scenario(async |memos, _| {
        if memos.release == Release::V0_27 {
            let setting = json!({"memoRelatedSetting": {"displayWithUpdateTime": true}});
            memos.ana.patch("instance/settings/MEMO_RELATED", setting).await;
            for (seed, order) in [(1, ""), (2, "create_time desc"), (3, "pinned")] {
                walk(memos, order, seed).await;
            }
        }
    })
    .await;
}

/// Lists memos that share a few seconds, under a random budget, changing results as they come.
async fn walk(memos: &Memos, order: &str, seed: u64) {
    let (ana, mut rng) = (&memos.ana, Rng::with_seed(seed));
    let (mark, seconds) = (format!("walk{seed}"), rng.i64(1..6));
    let mut times_seen = BTreeMap::new();
    for n in 0..rng.usize(15..35) {
        let mut time =
            || Timestamp::from_second(1_600_000_000 + rng.i64(0..seconds)).unwrap().to_string();
        let mut body = json!({"createTime": time(), "updateTime": time()});
        body["content"] = format!("{mark} {}", "é".repeat(rng.usize(..500))).into();
        if rng.u8(..4) == 0 {
            body["pinned"] = true.into();
        }
        ana.memo_with(&format!("{mark}-{n}"), body).await;
        times_seen.insert(format!("memos/{mark}-{n}"), 0);
    }
    let budget = rng.usize(500..5000).to_string();
    let tools = memos.tools_as(ana, &["--max-result-bytes", &budget]).await;
    let mut arguments = json!({"filter": format!(r#"content.contains("{mark} ") || content.contains("none")"#), "orderBy": order});
    let mut moved_later = BTreeSet::new();
    for turn in 0.. {
        assert!(turn < 100, "seed {seed}: the walk does not end");
        arguments["pageSize"] = rng.u8(1..12).into();
        let page = tools.ok("memo_list_memos", arguments.clone()).await;
        for memo in page["memos"].as_array().unwrap() {
            let name = memo["name"].as_str().unwrap();
            let count = times_seen.entry(name.to_owned()).or_default();
            *count += 1;
            if *count == 1 && change(memos, &mut rng, memo, order).await {
                moved_later.insert(name.to_owned());
            }
        }
        if rng.u8(..4) == 0 {
            ana.memo(&format!("{mark}-new{turn}"), &format!("{mark} new")).await;
        }
        arguments["pageToken"] = page["nextPageToken"].clone();
        if arguments["pageToken"].is_null() {
            break;
        }
    }
    for (name, count) in times_seen {
        assert!(
            count == 1 || count == 2 && moved_later.contains(&name),
            "seed {seed}, {order:?}: {name} came {count} times"
        );
    }
}

/// Changes a listed memo or leaves it, and says whether that can move it later in the order.
async fn change(memos: &Memos, rng: &mut Rng, memo: &Value, order: &str) -> bool {
    let (name, was_pinned) = (memo["name"].as_str().unwrap(), memo["pinned"] == true);
    match rng.u8(..7) {
        0 => drop(memos.ana.delete(name).await),
        1 => drop(memos.ana.patch(name, json!({"state": "ARCHIVED"})).await),
        2 => drop(memos.ana.patch(name, json!({"content": "no longer a match"})).await),
        3 => {
            memos.ana.patch(&format!("{name}?updateMask=update_time"), json!({})).await;
            return order.ends_with("update_time asc");
        }
        4 => {
            memos.ana.patch(name, json!({"pinned": !was_pinned})).await;
            return was_pinned && order.starts_with("pinned");
        }
        _ => {}
    }
    false
}
