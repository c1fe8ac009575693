//! The generator's commands on an API of Memos' size, and on one ten times as large.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::{
    Args, documents,
    generator::CODEGEN,
    meter::{command_ms, turns},
    table::Grid,
};

/// Each runs in a folder that `write_inputs` filled, and must print the text beside it.
const COMMANDS: [(&str, &str); 7] = [
    ("list api.json", "memo0_list_memos"),
    ("check api.json --all", "tools"),
    ("check api.yaml --all", "tools"),
    ("expand api.json --all", "pub fn memo0_list_memos"),
    ("diff api.json newer.json", "colour"),
    ("check proto --all", "tools"),
    ("expand proto --all", "pub fn shelf_update_book0"),
];

pub fn measure(args: &Args) -> Result<()> {
    let (program, folders) = (args.program(CODEGEN)?, [TempDir::new()?, TempDir::new()?]);
    let sizes = [write_inputs(folders[0].path(), 1)?, write_inputs(folders[1].path(), 10)?];
    let mut grid = Grid::new("`memos-mcp-codegen`, CPU ms");
    for (line, expected) in COMMANDS {
        for at in turns(args.rounds, folders.len()) {
            let mut command = Command::new(&program);
            let (ms, printed) =
                command_ms(command.args(line.split(' ')).current_dir(&folders[at]))?;
            ensure!(printed.contains(expected), "`{line}` did not print `{expected}`");
            grid.add(&format!("`{line}`"), &format!("{} operations", sizes[at]), ms);
        }
    }
    println!("{grid}");
    Ok(())
}

/// Returns the number of operations in each input.
fn write_inputs(folder: &Path, copies: usize) -> Result<usize> {
    let mut memos = documents::memos()?;
    let document = documents::repeated(&memos, copies)?;
    let json = document.to_string();
    fs::write(folder.join("api.json"), &json)?;
    fs::write(folder.join("api.yaml"), serde_saphyr::to_string(&document)?)?;
    memos["components"]["schemas"]["Memo"]["properties"]["colour"]["type"] = "string".into();
    fs::write(folder.join("newer.json"), documents::repeated(&memos, copies)?.to_string())?;

    let operations = json.matches("\"operationId\"").count();
    fs::create_dir(folder.join("proto"))?;
    fs::write(folder.join("proto/shelf.proto"), documents::proto(operations)?)?;
    Ok(operations)
}
