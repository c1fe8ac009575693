//! The repository's chores, run as `cargo xtask NAME`.

mod bench;
mod bm25;
mod ci;
mod client;
mod conformance;
mod corpus;
mod dist;
mod docs;
mod generated;
mod gitea;
#[path = "../../tests/support/instance/mod.rs"]
mod instance;
mod interop;
mod large;
mod live;
mod load;
mod python;
mod scratch;
mod search;
mod served;
mod sign_in;
mod tour;
mod tutorials;
mod words;
mod workspace;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Run the checks that a change must pass.
    Ci(ci::Args),
    /// Write the tool reference from the built tools.
    Docs(docs::Args),
    /// Run the scenarios on a real Memos.
    Live(live::Args),
    /// Generate, compile and call every operation of a folder of real documents.
    Corpus(corpus::Args),
    /// Do everyday jobs on a real Gitea, through generated servers.
    Gitea(gitea::Args),
    /// Measure `find_tools` on real documents, beside BM25 and FastMCP.
    Large(large::Args),
    /// Run the official MCP conformance suite.
    Conformance(scratch::Choice),
    /// Follow the tutorials as a reader would.
    Tutorials(scratch::Choice),
    /// Use the server through the official MCP clients.
    Interop(interop::Args),
    /// Sign in through the official MCP clients and Chromium.
    SignIn(sign_in::Args),
    /// Put `serve` under load and watch its memory.
    Load(load::Args),
    /// Count the text that a model reads and writes, beside Memos' own endpoint.
    Words(words::Args),
    /// Measure search: its ranking beside BM25, and its cost.
    Search(search::Args),
    /// Measure speed and memory beside the peers.
    Bench(bench::Args),
    /// Make the release archive and the Claude Desktop bundle.
    Dist(dist::Args),
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Ci(args) => ci::run(args),
        Chore::Docs(args) => docs::run(args),
        Chore::Live(args) => live::run(args),
        Chore::Corpus(args) => corpus::run(args),
        Chore::Gitea(args) => gitea::run(args),
        Chore::Large(args) => large::run(args),
        Chore::Conformance(args) => conformance::run(args),
        Chore::Tutorials(args) => tutorials::run(args),
        Chore::Interop(args) => interop::run(args),
        Chore::SignIn(args) => sign_in::run(args),
        Chore::Load(args) => load::run(args),
        Chore::Words(args) => words::run(args),
        Chore::Search(args) => search::run(args),
        Chore::Bench(args) => bench::run(args),
        Chore::Dist(args) => dist::run(args),
    }
}
