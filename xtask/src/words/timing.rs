//! The time of each note tool as a client sees it over stdio, Memos' own work included.

use std::{path::Path, time::Instant};

use anyhow::Result;
use serde_json::Value;

use super::{clients::Tools, memos_with, notebook::Notebook};
use crate::{
    bench::{meter, table::Grid},
    tour::{self, Step, Tour},
};

const ROUNDS: usize = 3;

pub async fn print(binary: &Path, sizes: [usize; 2]) -> Result<()> {
    let mut grid = Grid::new("Milliseconds");
    for size in sizes {
        let memos = memos_with(&Notebook::invent(size).with_parts()).await;
        let tour = Tour::set_up(&memos.ana, 1).await;
        let mut tools = Tools::ours(binary, &memos.ana, "notes").await?;
        tools.read_notebook().await?;
        let mut time = async |step: &Step| {
            let (before, started) = (meter::cpu_ms(memos.pid())?, Instant::now());
            let (ours, mut result) = meter::request_ms(&tools.client, step).await?;
            let (row, elapsed) = (&step.label, started.elapsed().as_secs_f64() * 1e3);
            grid.add(row, &format!("{size} notes: elapsed"), elapsed);
            grid.add(row, &format!("{size}: Memos' CPU"), meter::cpu_ms(memos.pid())? - before);
            grid.add(row, &format!("{size}: our CPU"), ours);
            anyhow::Ok(result["structuredContent"]["change"].take())
        };
        for _ in 0..ROUNDS {
            // The last step is a delete, and that is what is undone.
            let mut change = Value::Null;
            for step in tour.round(&["tasks", "notes"]).await? {
                change = time(&step).await?;
            }
            for step in tour::history(&change) {
                time(&step).await?;
            }
        }
    }
    println!("{grid}");
    Ok(())
}
