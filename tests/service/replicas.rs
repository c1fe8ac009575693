//! Two replicas behind a real nginx, configured as the manual shows.

use std::{fs, net::TcpListener, path::Path, process::Stdio, time::Duration};

use futures_util::future::join_all;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::{
    support::{Client, Memos, Rest, Served, each, http_transport},
    terminate,
};

const MANUAL: &str = include_str!("../../docs/service.md");
const HOST: &str = "notes.example.com";

struct Cluster {
    url: String,
    replicas: [Served; 2],
    folder: TempDir,
    _nginx: Child,
}

impl Cluster {
    async fn start(memos: &Memos) -> Self {
        let is_installed =
            |program: &&str| std::process::Command::new(program).arg("-v").output().is_ok();
        let nginx = ["nginx", "/usr/sbin/nginx"].into_iter().find(is_installed);
        let nginx = nginx.expect("nginx is not installed");
        let flags = ["--public-url", &format!("https://{HOST}/notes/mcp")];
        let replicas = [memos.serve(&flags).await, memos.serve(&flags).await];
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("nginx.conf"), configuration(&address, &replicas)).unwrap();
        let mut command = Command::new(nginx);
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let mut nginx = command.stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        // It writes this file once it is listening.
        while !Path::exists(&folder.path().join("nginx.pid")) {
            assert!(nginx.try_wait().unwrap().is_none(), "nginx did not start");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Self { url: format!("http://{address}/notes/mcp"), replicas, folder, _nginx: nginx }
    }

    async fn client(&self, user: &Rest, route: &str) -> Client {
        let url = format!("{}{route}", self.url);
        Client::over(http_transport(&url, &user.token, &[("host", HOST)])).await
    }

    /// The replica that nginx sent its first request to.
    fn first_chosen(&self) -> usize {
        let log = fs::read_to_string(self.folder.path().join("access.log")).unwrap();
        let chosen = |replica| Some(address(replica)) == log.lines().next();
        self.replicas.iter().position(chosen).unwrap()
    }
}

fn address(replica: &Served) -> &str {
    replica.url.trim_start_matches("http://").trim_end_matches("/mcp")
}

fn configuration(listen: &str, [first, second]: &[Served; 2]) -> String {
    let example = MANUAL.split_once("```nginx").unwrap().1.split_once("```").unwrap().0;
    let ports = [
        ("listen 80;", format!("listen {listen};")),
        ("127.0.0.1:5231;", format!("{};", address(first))),
        ("127.0.0.1:5232;", format!("{};", address(second))),
    ];
    let example = ports.iter().fold(example.to_owned(), |example, (shown, ours)| {
        assert!(example.contains(shown), "the manual no longer has {shown}");
        example.replace(shown, ours)
    });
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|name| format!("{name}_temp_path {name};"))
        .concat();
    format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ log_format chosen $upstream_addr; access_log access.log chosen; {folders} {example} }}"
    )
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn two_users_at_once_see_only_their_own_notes() {
    let memos = Memos::start().await;
    let cluster = Cluster::start(&memos).await;
    let work = async |user: &Rest, own: &str, other: &str| {
        let tools = cluster.client(user, "").await;
        join_all((0..10).map(async |number| {
            let id = format!("{own}{number}");
            tools.ok("memo_create_memo", json!({"memoId": id, "body": {"content": own}})).await;
            let listed = tools.ok("memo_list_memos", json!({"pageSize": 50})).await;
            let contents = each(&listed["memos"], "/content");
            assert!(contents.contains(&own) && !contents.contains(&other), "{listed}");
        }))
        .await;
    };
    tokio::join!(work(&memos.ana, "ana", "ben"), work(&memos.ben, "ben", "ana"));

    let reader = cluster.client(&memos.ben, "/x/memos/readonly").await;
    assert_eq!(reader.ok("memo_get_memo", json!({"memo": "ben0"})).await["content"], "ben");
    reader.refused("memo_get_memo", json!({"memo": "ana0"})).await;
    reader.refused("memo_delete_memo", json!({"memo": "ben0"})).await;
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn parallel_appends_survive_while_their_replica_stops() {
    let memos = Memos::start().await;
    let mut cluster = Cluster::start(&memos).await;
    memos.ana.memo("list", "Start").await;
    let tools = cluster.client(&memos.ana, "").await;
    let chosen = cluster.first_chosen();

    let writers = join_all((0..10).map(async |writer| {
        let mut acknowledged = Vec::new();
        for turn in 0..6 {
            if (writer, turn) == (0, 2) {
                terminate(&cluster.replicas[chosen].process);
            }
            let line = format!("{writer}-{turn}");
            let result =
                tools.raw("edit_memo", json!({"name": "memos/list", "append": line})).await;
            acknowledged.extend(result.is_ok_and(|it| it.is_error == Some(false)).then_some(line));
        }
        acknowledged
    }));
    let acknowledged = writers.await.concat();
    assert!(cluster.replicas[chosen].process.wait().await.unwrap().success());

    // A request that meets a connection as it closes may fail, once for each writer.
    assert!(acknowledged.len() >= 50, "{acknowledged:?}");
    let content = memos.ana.content("list").await;
    for line in acknowledged {
        assert_eq!(content.lines().filter(|kept| *kept == line).count(), 1, "{line}: {content}");
    }
}
