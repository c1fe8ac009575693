//! The history's file: where it is, who can read it, and what happens when it fails.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tokio::process::Command;

use crate::Folder;
use crate::support::{Client, Memos, Output, Release, assert_mentions};

/// The program with its default history, in a home of its own.
fn at_home(memos: &Memos, home: &Path) -> Command {
    let mut command = memos.program();
    command.env_remove("MEMOS_HISTORY").env_remove("XDG_STATE_HOME").env("HOME", home);
    command
}

pub fn on_disk(folder: &Path) -> String {
    let files = fs::read_dir(folder).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    String::from_utf8_lossy(&files.flatten().collect::<Vec<u8>>()).into_owned()
}

#[cfg(unix)]
#[tokio::test]
async fn a_person_lists_undoes_and_erases_at_the_shell() {
    use std::os::unix::fs::PermissionsExt;

    let (memos, home) = (Memos::start().await, tempfile::tempdir().unwrap());
    let run = async |arguments: &[&str]| {
        let output = Output::of(at_home(&memos, home.path()).args(arguments)).await;
        assert_eq!(output.code, Some(0), "{output:?}");
        output.stdout
    };
    memos.ana.memo("a", "Plan\nbuy milk").await;
    let edit = r#"{"name": "a", "edits": [{"old": "milk", "new": "tea"}]}"#;
    let edited: Value = serde_json::from_str(&run(&["call", "edit_memo", edit]).await).unwrap();
    let change = edited["change"].as_str().unwrap();
    assert_mentions(&run(&["history"]).await, &[change, "edit_memo", "- buy milk", "+ buy tea"]);
    assert_mentions(&run(&["undo", change]).await, &["- buy tea", "+ buy milk"]);
    assert_eq!(memos.ana.content("a").await, "Plan\nbuy milk");

    let folder = home.path().join(".local/state/memos-mcp");
    assert_mentions(&run(&["doctor"]).await, &[folder.to_str().unwrap(), "30 days"]);
    let running = Client::of_program(&mut at_home(&memos, home.path())).await;
    running.ok("edit_memo", json!({"name": "a", "append": "x"})).await;
    for path in
        fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()).chain([folder.clone()])
    {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    assert!(on_disk(&folder).contains("buy milk") && !on_disk(&folder).contains(&memos.ana.token));
    run(&["history", "--erase"]).await;
    assert!(!on_disk(&folder).contains("buy milk"));
    assert_eq!(running.ok("list_changes", json!({})).await, json!({"changes": []}));
}

#[cfg(unix)]
#[tokio::test]
async fn with_no_history_nothing_is_kept_or_promised() {
    let (memos, home) = (Memos::start().await, tempfile::tempdir().unwrap());
    let served = crate::support::Served::start(at_home(&memos, home.path()), &[]).await;
    let homeless = || at_home(&memos, Path::new("/dev/null"));
    for client in [
        served.client(&memos.ana.token).await,
        Client::of_program(at_home(&memos, home.path()).args(["--history", "off"])).await,
        Client::of_program(&mut homeless()).await,
    ] {
        assert_eq!(
            client.ok("memo_create_memo", json!({"body": {"content": "x"}})).await.get("change"),
            None
        );
        assert!(!format!("{:?}", client.tools().await).contains("undo"));
        assert_mentions(
            client.mcp.peer_info().unwrap().instructions.as_ref().unwrap(),
            &["History is off"],
        );
    }
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    assert_mentions(
        &Output::of(homeless().arg("doctor")).await.stdout,
        &["off", "no state folder"],
    );
}

async fn assert_only_additions_go_through(memos: &Memos, tools: &Client, cause: &str) {
    for (tool, arguments) in [
        ("memo_delete_memo", json!({"memo": "a", "force": true})),
        ("attachment_delete_attachment", json!({"attachment": "f"})),
    ] {
        assert_mentions(&tools.refused(tool, arguments).await, &[cause, "--history off"]);
    }
    assert_eq!(memos.ana.files("a").await, ["f"]);
    tools.ok("memo_create_memo", json!({"body": {"content": "x"}})).await;
}

#[tokio::test]
async fn a_damaged_file_refuses_what_it_cannot_save_until_it_is_erased() {
    let (memos, history) = (Memos::start().await, Folder::new());
    memos.ana.memo("a", "x").await;
    memos.ana.file("f", "f.txt", b"x", Some("a")).await;
    fs::write(history.0.path().join("history.sqlite"), "not a database ".repeat(500)).unwrap();
    let tools = memos.stdio(&history.flags()).await;
    assert_only_additions_go_through(&memos, &tools, "--erase").await;
    assert_mentions(
        &tools.refused("edit_memo", json!({"name": "a", "append": "y"})).await,
        &["damaged"],
    );
    let made = tools.ok("memo_create_memo", json!({"body": {"content": "x"}})).await;
    assert_mentions(made["notice"].as_str().unwrap(), &["cannot be undone"]);
    assert_eq!(memos.run(&[&history.flags()[..], &["doctor"]].concat()).await.code, Some(1));

    assert_eq!(
        memos.run(&[&history.flags()[..], &["history", "--erase"]].concat()).await.code,
        Some(0)
    );
    assert!(tools.ok("edit_memo", json!({"name": "a", "append": "y"})).await["change"].is_string());
}

/// A limit on the size of files fails a write as a full disk does, and needs no privilege.
#[cfg(unix)]
#[tokio::test]
async fn a_full_disk_refuses_a_delete() {
    let (memos, history) = (Memos::start().await, Folder::new());
    memos.ana.memo("a", "x").await;
    memos.ana.file("f", "f.bin", &vec![7; 3 << 20], Some("a")).await;
    let (program, mut limited) = (memos.program(), Command::new("sh"));
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 1000; exec "$@""#, "sh"]).kill_on_drop(true);
    limited.arg(program.as_std().get_program()).args(history.flags());
    limited.envs(program.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
    let tools = Client::of_program(&mut limited).await;
    assert_only_additions_go_through(&memos, &tools, "disk").await;
    assert_eq!(tools.ok("list_changes", json!({})).await["changes"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_process_that_is_killed_after_its_delete_has_recorded_it() {
    let (memos, history) = (Memos::start().await, Folder::new());
    memos.ana.memo("a", "x").await;
    memos.ana.file("f", "f.txt", b"x", Some("a")).await;
    let names = ["memos/a".to_owned()];
    let before = memos.snapshot(&names).await;
    let mut tools = memos.stdio(&history.flags()).await;
    let deleted = tools.ok("memo_delete_memo", json!({"memo": "a", "force": true})).await;
    tools.kill().await;
    memos
        .stdio(&history.flags())
        .await
        .ok("undo_change", json!({"change": deleted["change"]}))
        .await;
    assert_eq!(memos.snapshot(&names).await, before);
}

/// The first release with a history wrote the fixture, when it deleted a memo that had a file, a
/// comment, a reference and a reaction.
#[tokio::test]
async fn a_history_of_format_1_opens_and_restores() {
    let (memos, history) = (Memos::playing(Release::V0_30).await, Folder::new());
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/history-1.sqlite");
    fs::copy(fixture, history.0.path().join("history.sqlite")).unwrap();
    let options = memos_mcp::Options {
        history: Some(history.0.path().to_owned()),
        history_days: Some(u16::MAX),
        address: Some("https://memos.example.com".to_owned()),
        ..Default::default()
    };
    let mut tools = memos.direct(&[]);
    tools.tools = memos_mcp::tools(memos.backend(), &options).unwrap();
    memos.ana.memo("target", "x").await;
    let listed = tools.ok("list_changes", json!({})).await;
    tools.ok("undo_change", json!({"change": listed["changes"][0]["change"]})).await;

    let memo = &memos.snapshot(&["memos/trip".to_owned()]).await["memos/trip"];
    assert_eq!(
        [&memo["content"], &memo["location"]["placeholder"], &memo["reactions"][0]],
        ["Trip #travel", "Oslo", "👍"]
    );
    assert_eq!(memo["files"], json!([["ticket.txt", "text/plain", "b\"seat 12\""]]));
    assert_eq!(memos.ana.references("trip").await, ["target"]);
    assert_eq!(memos.ana.content("remark").await, "Bring a hat");
}
