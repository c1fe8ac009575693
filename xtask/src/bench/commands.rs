//! The generator's commands on an API of Memos' size, and on one ten times as large.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::{
    Args, documents,
    generator::CODEGEN,
    meter::{command_ms, interleave},
    table::{Table, number},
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

pub fn measure(args: &Args, table: &mut Table) -> Result<()> {
    let program = args.program(CODEGEN)?;
    let folders = [TempDir::new()?, TempDir::new()?];
    let operations = write_inputs(folders[0].path(), 1)?;
    write_inputs(folders[1].path(), 10)?;
    let mut rows = Vec::new();
    for (line, expected) in COMMANDS {
        let [usual, tenfold] = interleave(args.rounds(), |at| {
            let mut command = Command::new(&program);
            let (ms, printed) =
                command_ms(command.args(line.split(' ')).current_dir(&folders[at]))?;
            ensure!(printed.contains(expected), "`{line}` did not print `{expected}`");
            Ok(ms)
        })?;
        let growth = number(tenfold.median() / usual.median());
        rows.push(vec![format!("`{line}`"), usual.to_string(), tenfold.to_string(), growth]);
    }
    let sizes = [1, 10].map(|copies| format!("{} operations", operations * copies));
    table.other(&["`memos-mcp-codegen`, CPU ms", &sizes[0], &sizes[1], "Growth"], rows);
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
