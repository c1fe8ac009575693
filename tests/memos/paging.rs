//! A walk through the memos skips none, whatever happens to those already seen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use jiff::Timestamp;
use memos_mcp::{Backend, runtime::Limits};
use serde_json::{Value, json};

use crate::scene::{OLD, all, names, scenario};
use crate::support::{Direct, Memos, Release, assert_mentions, each};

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
        // MySQL's calendar is shorter.
        let times = if crate::support::is_on("mysql") {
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

/// The tools on 1,003 memos, and the sizes that they ask for. The clock stands still, but for the
/// milliseconds that `cost` gives for a page of that size.
async fn timed_pages(
    release: Release,
    cost: fn(u64) -> u64,
) -> (Memos, Direct, impl Fn() -> Vec<u64>) {
    let memos = Memos::playing(release).await;
    // A page of 1,000 ends with m3, the newest of the four that share the first second.
    for n in 0..1003 {
        let time = Timestamp::from_second(1_700_000_000 + n.max(3)).unwrap().to_string();
        memos.ana.memo_with(&format!("m{n}"), json!({"content": "x", "createTime": time})).await;
    }
    let (backend, sizes) = (memos.backend(), Arc::new(Mutex::new(Vec::new())));
    let asked = Arc::clone(&sizes);
    let slowed = tower::service_fn(move |request: http::Request<bytes::Bytes>| {
        let mut query = form_urlencoded::parse(request.uri().query().unwrap_or("").as_bytes());
        let size = query.find(|(key, _)| key == "pageSize").map(|(_, size)| size.parse().unwrap());
        asked.lock().unwrap().extend(size.filter(|size| *size > 1));
        let reply = backend.send(request);
        async move {
            tokio::time::advance(Duration::from_millis(size.map_or(0, cost))).await;
            reply.await
        }
    });
    let mut direct = memos.direct(&[]);
    direct.tools = memos_mcp::tools(Backend::new(slowed), &Default::default()).unwrap();
    direct.tools.set_limits(Limits { max_result_bytes: 0, ..Limits::default() });
    // While a blocking task runs, a paused clock does not skip ahead to the next timer.
    let (running, stopped) = std::sync::mpsc::channel::<()>();
    tokio::task::spawn_blocking(move || stopped.recv());
    tokio::time::pause();
    (memos, direct, move || {
        let _running = &running;
        std::mem::take(&mut *sizes.lock().unwrap())
    })
}

async fn largest_page(tools: &Direct) -> Value {
    let page = tools.ok("memo_list_memos", json!({"pageSize": 1000})).await;
    assert_eq!(
        (names(&page["memos"]).len(), &page["memos"][999]["name"]),
        (1000, &json!("memos/m3"))
    );
    page
}

#[tokio::test]
async fn a_quick_memos_is_asked_for_the_largest_page_at_once() {
    let (memos, tools, sizes) = timed_pages(Release::V0_30, |size| 20 + size / 20).await;
    let in_two = largest_page(&tools).await;
    assert_eq!(sizes(), [260, 742]);
    let in_one = largest_page(&tools).await;
    assert_eq!(sizes(), [1000]);
    let check_the_rest = async || {
        for first in [&in_two, &in_one] {
            let next = json!({"pageToken": first["nextPageToken"]});
            let page = tools.ok("memo_list_memos", next).await;
            assert_eq!(names(&page["memos"]), ["memos/m2", "memos/m1", "memos/m0"]);
        }
    };
    check_the_rest().await;
    memos.ana.delete("memos/m3").await;
    check_the_rest().await;
}

#[tokio::test]
async fn a_slow_memos_is_asked_only_for_small_pages() {
    let (_memos, tools, sizes) = timed_pages(Release::V0_30, |_| 190).await;
    for _ in 0..2 {
        largest_page(&tools).await;
        assert_eq!(sizes(), [260, 260, 260, 224]);
    }
}

#[tokio::test]
async fn a_version_that_is_as_slow_on_any_page_is_asked_once() {
    let (_memos, tools, sizes) = timed_pages(Release::V0_27, |_| 4000).await;
    for _ in 0..2 {
        largest_page(&tools).await;
        assert_eq!(sizes(), [1000]);
    }
}

#[tokio::test]
async fn a_large_page_that_was_slow_is_not_tried_again() {
    let (_memos, tools, sizes) =
        timed_pages(Release::V0_30, |size| if size > 260 { 3000 } else { 40 }).await;
    largest_page(&tools).await;
    assert_eq!(sizes(), [260, 742]);
    for _ in 0..2 {
        largest_page(&tools).await;
        assert_eq!(sizes(), [260, 260, 260, 224]);
    }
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
