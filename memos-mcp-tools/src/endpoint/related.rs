//! What the generator knows of the other tools that a tool goes with.

/// The tool that reads what a write changes.
#[derive(Debug, Clone, Copy)]
pub struct ReadWith {
    /// Its name.
    pub tool: &'static str,
    /// Pairs of one of its arguments and the write's argument that fills it, if that is given.
    pub arguments: &'static [(&'static str, &'static str)],
}

/// Where a caller finds the value of an argument.
#[derive(Debug, Clone, Copy)]
pub struct Lookup {
    /// The argument, as a dotted path.
    pub argument: &'static str,
    /// The tool that lists values for it.
    pub supplier: &'static str,
    /// The field of that tool's result that has them.
    pub field: &'static str,
}
