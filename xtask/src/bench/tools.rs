//! Every tool and resource through every door, with the requests that it makes.
//!
//! The API is the notes server playing Memos 0.30, or 0.31 for Spaces. From 0.31 on, bulk changes
//! wait for the rate limit. Over MCP, a risky write's figures include holding and approving it.

use std::{path::Path, process::Command};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Args, memos_mcp, meter, table::Grid};
use crate::{
    client::Client,
    instance::{process::free_address, rest::Rest},
    served::Served,
    tour::{self, Step, Tour},
    words::notebook::Notebook,
};

/// At the usual scale.
const NOTES: usize = 600;

pub async fn measure(args: &Args) -> Result<()> {
    let (program, in_process) = (args.program("memos-mcp")?, args.program("in-process")?);
    let mut grid = Grid::new("CPU µs");
    for (part, scale) in [("api", 1), ("api", 10), ("notes", 1), ("notes", 10), ("spaces", 1)] {
        visit([&program, &in_process], part, scale, args.rounds.min(5), &mut grid).await?;
    }
    println!("{grid}");
    Ok(())
}

async fn visit(
    [program, in_process]: [&Path; 2],
    part: &str,
    scale: usize,
    rounds: usize,
    grid: &mut Grid,
) -> Result<()> {
    let (address, mut command) = (free_address().to_string(), Command::new(in_process));
    command.args([&address, part]);
    let in_process = Client::stdio(command)?.initialized().await?;
    let anyone = Rest::new(&format!("http://{address}"), "/api/v1");
    let (ana, ben) = (anyone.with_token("memos_pat_ana"), anyone.with_token("memos_pat_ben"));
    let profile = if part == "notes" { "notes" } else { "api" };
    let shell = || {
        let mut command = memos_mcp(program, &ana.url, &ana.token);
        // As in process, so that the columns compare.
        command.args(["--profile", profile, "--toolsets", "all", "--history", "off"]);
        command
    };
    let stdio = Client::stdio(shell())?.initialized().await?;
    let http = Client::of_served(Served::of(shell().arg("serve"))?, &ana.token)?;
    let doors = [
        ("stdio", Some(&stdio)),
        ("HTTP", Some(&http)),
        ("In process", Some(&in_process)),
        ("`call`", None),
    ];

    Notebook::invent(NOTES * scale).save(&ana).await;
    let tour = Tour::set_up(&ana, scale).await;
    let all = tour.round(&["share", "tasks", profile, "spaces"]).await?;
    tour::check_complete(&all, &stdio.tools().await?)?;
    let tools = if part == "spaces" { &[part][..] } else { &["share", "tasks", part] };
    // Resources come last, since a server that has listed them follows every later change.
    for (parts, doors) in [(tools, &doors[..]), (&["resources"], &doors[..3])] {
        for (door, client) in meter::turns(rounds, doors.len()).map(|at| doors[at]) {
            if part == "spaces" {
                tour::invite(&ana, &ben).await;
            }
            for step in tour.round(parts).await? {
                let row = format!("{} ×{scale}", step.label);
                let Some(client) = client else {
                    grid.add(&row, door, call_ms(shell(), &step)? * 1e3);
                    continue;
                };
                take_requests(&ana).await?;
                grid.add(&row, door, meter::request_ms(client, &step).await?.0 * 1e3);
                grid.add(&row, "Requests", take_requests(&ana).await?);
            }
        }
    }
    Ok(())
}

fn call_ms(mut shell: Command, step: &Step) -> Result<f64> {
    let tool = step.params["name"].as_str().context("only a tool can be called")?;
    let (ms, text) =
        meter::command_ms(shell.args(["call", tool, &step.params["arguments"].to_string()]))?;
    step.check(&json!({"text": text}))?;
    Ok(ms)
}

async fn take_requests(anyone: &Rest) -> Result<f64> {
    anyone.post("/take-requests", Value::Null).await.as_f64().context("no count")
}
