//! Tasks, each with the operations that it needs.

use std::{ffi::OsStr, fs, path::Path};

use anyhow::{Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Task {
    pub query: String,
    /// Routes, such as `GET /books`.
    solution: Vec<String>,
}

impl Task {
    /// The share of its operations that are among these routes.
    pub fn recall(&self, routes: &[&str]) -> f64 {
        let found = self.solution.iter().filter(|route| routes.contains(&route.trim())).count();
        found as f64 / self.solution.len() as f64
    }
}

/// A name for a document, and its tasks: those beside it, or else ours for its name.
pub fn of(document: &Path) -> Result<(String, Vec<Task>)> {
    let text = |name: Option<&OsStr>| name.unwrap_or_default().to_string_lossy().to_lowercase();
    if let Ok(beside) = fs::read(document.with_file_name("tasks.json")) {
        return Ok((
            text(document.parent().and_then(Path::file_name)),
            serde_json::from_slice(&beside)?,
        ));
    }
    let name = text(document.file_stem());
    let lines = include_str!("tasks.txt").lines().skip_while(|line| *line != format!("[{name}]"));
    let task = |line: &str| {
        let (query, routes) = line.split_once(" | ")?;
        Some(Task {
            query: query.to_owned(),
            solution: routes.split("; ").map(str::to_owned).collect(),
        })
    };
    let tasks: Vec<_> = lines.skip(1).map_while(task).collect();
    ensure!(!tasks.is_empty(), "there are no tasks for {}", document.display());
    Ok((name, tasks))
}
