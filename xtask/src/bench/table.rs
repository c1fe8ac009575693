//! The figures, as Markdown: one table of comparisons, and then any with columns of their own.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::{self, Display},
};

/// What one contestant measured in each round. Less is better.
#[derive(Debug, Clone, Default)]
pub struct Rounds(pub Vec<f64>);

impl Rounds {
    pub fn exact(count: usize) -> Self {
        Self(vec![count as f64])
    }

    pub fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN)
    }

    pub fn times(&self, factor: f64) -> Self {
        Self(self.0.iter().map(|value| value * factor).collect())
    }

    /// Round by round, so that a slow moment of the machine cancels out.
    fn over(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(value, other)| value / other).collect())
    }
}

/// The median, with the least and the most.
impl Display for Rounds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let median = self.median();
        let least = self.0.iter().copied().fold(median, f64::min);
        let most = self.0.iter().copied().fold(median, f64::max);
        write!(out, "{}", number(median))?;
        if least < most {
            write!(out, " ({}–{})", number(least), number(most))?;
        }
        Ok(())
    }
}

/// At least two significant digits, and no fraction beyond them but for ratios near 1.
fn number(value: f64) -> String {
    let decimals = match value {
        ..2.0 if value.fract() != 0.0 => 2,
        ..10.0 if value.fract() != 0.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

/// What comes above the rows of [`alone`] and [`beside`].
pub const COMPARISONS: &str =
    "| Measure | Ours | Peer | Theirs | Theirs ÷ ours |\n|---|--:|---|--:|--:|";

/// Prints a figure with no peer.
pub fn alone(measure: &str, ours: &Rounds) {
    println!("| {measure} | {ours} | | | |");
}

/// Prints a figure with a peer's, and their ratio.
pub fn beside(measure: &str, ours: &Rounds, peer: &str, theirs: &Rounds) {
    println!("| {measure} | {ours} | {peer} | {theirs} | {} |", theirs.over(ours));
}

/// A table whose cells collect their rounds. Rows are sorted, and columns stay as they first came.
pub struct Grid {
    title: &'static str,
    columns: Vec<String>,
    rows: BTreeMap<String, HashMap<String, Rounds>>,
}

impl Grid {
    pub fn new(title: &'static str) -> Self {
        Self { title, columns: Vec::new(), rows: BTreeMap::new() }
    }

    pub fn add(&mut self, row: &str, column: &str, figure: f64) {
        if !self.columns.iter().any(|known| known == column) {
            self.columns.push(column.to_owned());
        }
        let row = self.rows.entry(row.to_owned()).or_default();
        row.entry(column.to_owned()).or_default().0.push(figure);
    }
}

impl Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, columns, rows } = self;
        write!(
            out,
            "\n| {title} | {} |\n|---|{}",
            columns.join(" | "),
            "--:|".repeat(columns.len())
        )?;
        for (row, cells) in rows {
            let cell = |column| cells.get(column).map(Rounds::to_string).unwrap_or_default();
            write!(out, "\n| {row} | {} |", Vec::from_iter(columns.iter().map(cell)).join(" | "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_the_median_of_each_round_s_ratio() {
        let (ours, theirs) = (Rounds(vec![10.0, 40.0, 12.0]), Rounds(vec![30.0, 44.0, 21.0]));
        assert_eq!(ours.to_string(), "12 (10–40)");
        assert_eq!(theirs.over(&ours).to_string(), "1.75 (1.10–3)");
    }
}
