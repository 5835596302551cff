//! The results, printed as a Markdown table while they come in.

#[derive(Clone, Copy)]
pub enum Target {
    None,
    AtMost(f64),
    /// The other figure divided by ours must be at least this.
    TimesBetter(f64),
    /// Ours divided by the other figure must be at most this.
    TimesAtMost(f64),
}

pub struct Table {
    pub all_met: bool,
}

impl Table {
    pub fn begin() -> Self {
        println!("| Measure | Demitasse | Beside | Target | Result |\n|---|--:|--:|---|---|");
        Self { all_met: true }
    }

    pub fn row(&mut self, measure: &str, unit: &str, ours: f64, other: Option<f64>, target: Target) {
        let shown = |value: f64| {
            let decimals = if value >= 100.0 || value.fract() == 0.0 { 0 } else { 1 + usize::from(value < 10.0) };
            format!("{value:.decimals$} {unit}").trim_end().to_owned()
        };
        let (wanted, outcome) = match target {
            Target::None => (String::new(), None),
            Target::AtMost(most) => (format!("at most {}", shown(most)), Some((ours <= most, String::new()))),
            Target::TimesBetter(times) => (
                format!("{times}× better"),
                other.map(|other| (other / ours >= times, format!(": {:.1}×", other / ours))),
            ),
            Target::TimesAtMost(times) => (
                format!("at most {times}×"),
                other.map(|other| (ours / other <= times, format!(": {:.1}×", ours / other))),
            ),
        };
        self.all_met &= outcome.as_ref().is_none_or(|(met, _)| *met);
        let result = outcome.map(|(met, by)| format!("{}{by}", if met { "met" } else { "**missed**" }));
        let other = other.map(shown).unwrap_or_default();
        println!("| {measure} | {} | {other} | {wanted} | {} |", shown(ours), result.unwrap_or_default());
    }
}
