//! nginx with TLS and a subpath, configured as the manual shows.

use std::{
    fs,
    path::PathBuf,
    process::{Child, Command},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::workspace;

/// Stopped when dropped.
pub struct Nginx {
    process: Child,
    folder: TempDir,
}

impl Nginx {
    /// Listens on `port`, and passes requests on to `upstream`, which is `HOST:PORT`.
    pub fn start(port: u16, upstream: &str) -> Result<Self> {
        let folder = TempDir::new()?;
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
        fs::write(folder.path().join("certificate.pem"), made.cert.pem())?;
        fs::write(folder.path().join("key.pem"), made.signing_key.serialize_pem())?;

        let manual = fs::read_to_string(workspace::root().join("docs/sign-in.md"))?;
        let example = manual.split("```").find_map(|block| block.strip_prefix("nginx"));
        let mut example = example.context("the manual has no nginx example")?.to_owned();
        for (shown, ours) in [
            ("listen 443", format!("listen 127.0.0.1:{port}")),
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
        fs::write(folder.path().join("nginx.conf"), configuration)?;

        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let mut nginx = Self { process: command.spawn().context("this needs nginx")?, folder };
        // It writes this file once it is listening.
        while !nginx.folder.path().join("nginx.pid").exists() {
            ensure!(nginx.process.try_wait()?.is_none(), "nginx did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(nginx)
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("certificate.pem")
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
