//! Chores, run as `cargo xtask NAME`.

fn main() {}
