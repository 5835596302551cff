//! How one coffee's shots have gone.

use serde_json::{Value, json};

use crate::record::Row;
use crate::reply::rounded;

const FIGURES: [&str; 7] =
    ["time_s", "first_drip_s", "yield_g", "ratio", "extraction_yield_percent", "rating", "days_off_roast"];

/// `rows` are newest first.
pub fn of(rows: &[Row]) -> Option<Value> {
    let rows: Vec<_> = rows.iter().rev().filter(|row| row.get("no_trace").is_null()).collect();
    rows.first()?;
    let figures = FIGURES.iter().fold(Row::default(), |figures, name| figures.with(name, spread(&values(&rows, name))));
    // A channeled shot's time says nothing about its grind.
    let sound: Vec<_> = rows.iter().copied().filter(|row| !row.has_finding("channeling")).collect();
    let mut groups: Vec<Vec<&Row>> = Vec::new();
    for row in sound.into_iter().filter(|row| !row.get("grind").is_null()) {
        let is_alike =
            |group: &&mut Vec<&Row>| ["grind", "profile"].iter().all(|key| group[0].get(key) == row.get(key));
        match groups.iter_mut().find(is_alike) {
            Some(group) => group.push(row),
            None => groups.push(vec![row]),
        }
    }
    let by_grind = groups.iter().map(|group| {
        let mean_of = |name| mean(&values(group, name)).map(|mean| rounded(mean, 1));
        let row = Row::default()
            .with("grind", group[0].get("grind").clone())
            .with("profile", group[0].get("profile").clone());
        row.with("shots", group.len()).with("time_s", mean_of("time_s")).with("rating", mean_of("rating")).0
    });
    let rated = rows.iter().filter_map(|row| Some((row.number("rating")?, row.get("id"))));
    Some(json!({
        "shots": rows.len(),
        "best": rated.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, id)| id),
        "channeled": rows.iter().filter(|row| row.has_finding("channeling")).count(),
        "figures": figures,
        "by_grind": by_grind.collect::<Vec<_>>(),
    }))
}

fn values(rows: &[&Row], name: &str) -> Vec<f64> {
    rows.iter().filter_map(|row| row.number(name)).collect()
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn spread(values: &[f64]) -> Option<Value> {
    let mean = mean(values)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let sd = (values.len() > 1).then(|| rounded((squares / (values.len() - 1) as f64).sqrt(), 2));
    Some(
        json!({"first": rounded(values[0], 2), "last": rounded(*values.last()?, 2), "mean": rounded(mean, 2), "sd": sd}),
    )
}
