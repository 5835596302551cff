//! The sweep's figures as Markdown tables.

use crate::measure::median;

const SLOWEST_SHOWN: usize = 8;

pub struct Timing {
    pub door: &'static str,
    pub case: String,
    pub input: &'static str,
    pub cold_ms: f64,
    pub warm_ms: f64,
}

pub fn print(timings: &[Timing], prints_each: bool) {
    let mut doors: Vec<_> = timings.iter().map(|timing| timing.door).collect();
    doors.sort();
    doors.dedup();
    println!("\n| Median, ms | Cases | Small, cold | Small, warm | Large, cold | Large, warm |");
    println!("|---|--:|--:|--:|--:|--:|");
    for door in doors {
        let of = |input| timings.iter().filter(move |timing| timing.door == door && timing.input == input);
        let [small, large] = ["small", "large"].map(|input| {
            format!("{:.1} | {:.1}", median(of(input).map(|it| it.cold_ms)), median(of(input).map(|it| it.warm_ms)))
        });
        println!("| {door} | {} | {small} | {large} |", of("small").count());
    }

    let mut slowest: Vec<_> = timings.iter().collect();
    slowest.sort_by(|one, other| other.cold_ms.max(other.warm_ms).total_cmp(&one.cold_ms.max(one.warm_ms)));
    if !prints_each {
        let mut seen = std::collections::HashSet::new();
        slowest.retain(|timing| seen.insert(timing.case.split(" --").next()));
        slowest.truncate(SLOWEST_SHOWN);
    }
    println!("\n| Slowest first | Through | Input | Cold, ms | Warm, ms |\n|---|---|---|--:|--:|");
    for Timing { door, case, input, cold_ms, warm_ms } in slowest {
        let case = if prints_each { case.as_str() } else { case.split(" --").next().unwrap() };
        println!("| `{case}` | {door} | {input} | {cold_ms:.1} | {warm_ms:.1} |");
    }
}
