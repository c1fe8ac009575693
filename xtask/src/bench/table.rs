//! The figures, as Markdown: one table of comparisons, and then any with columns of their own.

use std::fmt::{self, Display};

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
pub fn number(value: f64) -> String {
    let decimals = match value {
        ..2.0 if value.fract() != 0.0 => 2,
        ..10.0 if value.fract() != 0.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

#[derive(Default)]
pub struct Table {
    comparisons: Vec<String>,
    others: Vec<String>,
}

impl Table {
    /// A figure with no peer.
    pub fn alone(&mut self, measure: &str, ours: &Rounds) {
        self.comparisons.push(format!("| {measure} | {ours} | | | |"));
    }

    /// A figure with a peer's, and their ratio.
    pub fn beside(&mut self, measure: &str, ours: &Rounds, (peer, theirs): (&str, &Rounds)) {
        let ratio = theirs.over(ours);
        self.comparisons.push(format!("| {measure} | {ours} | {peer} | {theirs} | {ratio} |"));
    }

    pub fn other(&mut self, columns: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let rule = format!("|---|{}", "--:|".repeat(columns.len() - 1));
        let mut lines = vec![format!("| {} |", columns.join(" | ")), rule];
        lines.extend(rows.into_iter().map(|cells| format!("| {} |", cells.join(" | "))));
        self.others.push(lines.join("\n"));
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.comparisons.is_empty() {
            writeln!(out, "| Measure | Ours | Peer | Theirs | Theirs ÷ ours |")?;
            writeln!(out, "|---|--:|---|--:|--:|\n{}\n", self.comparisons.join("\n"))?;
        }
        self.others.iter().try_for_each(|table| writeln!(out, "{table}\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_the_median_of_each_round_s_ratio() {
        let (ours, theirs) = (Rounds(vec![10.0, 40.0, 12.0]), Rounds(vec![30.0, 44.0, 21.0]));
        let mut table = Table::default();
        table.beside("Call", &ours, ("Peer", &theirs));
        let row = "| Call | 12 (10–40) | Peer | 30 (21–44) | 1.75 (1.10–3) |";
        assert_eq!(table.comparisons, [row]);
    }
}
