//! nginx with TLS and a subpath, configured as the manual shows.

use std::{fs, net::SocketAddr, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use crate::{instance::process::Process, served, workspace};

/// In the folder that nginx is given.
pub const CERTIFICATE: &str = "certificate.pem";

/// Listens at `address`, and passes requests on to `upstream`, which is `HOST:PORT`.
pub fn start(folder: &Path, address: SocketAddr, upstream: &str) -> Result<Process> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    fs::write(folder.join(CERTIFICATE), made.cert.pem())?;
    fs::write(folder.join("key.pem"), made.signing_key.serialize_pem())?;

    let manual = fs::read_to_string(workspace::root().join("docs/sign-in.md"))?;
    let example = manual.split("```").find_map(|block| block.strip_prefix("nginx"));
    let mut example = example.context("the manual has no nginx example")?.to_owned();
    for (shown, ours) in [
        ("listen 443", format!("listen {address}")),
        ("127.0.0.1:5231", upstream.to_owned()),
        ("/etc/ssl/notes/", String::new()),
    ] {
        ensure!(example.contains(shown), "the manual no longer has {shown}");
        example = example.replace(shown, &ours);
    }
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|name| format!("{name}_temp_path {name};"))
        .concat();
    let configuration = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ access_log off; {folders} {example} }}"
    );
    fs::write(folder.join("nginx.conf"), configuration)?;

    let mut command = Command::new("nginx");
    command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder);
    served::listening(&mut command, address).context("this needs nginx")
}
