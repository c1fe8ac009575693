//! Generates the tools.

fn main() {}
