//! Prints the median time, in microseconds, to decode and diagnose a file with no sandbox:
//! `cargo run --profile guest -p shot-diagnostics --example native_time FILE`.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

const RUNS: usize = 2001;

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("name a shot file")?)?;
    let mut times = Vec::with_capacity(RUNS);
    for _ in 0..RUNS {
        let start = Instant::now();
        black_box(shot_diagnostics::diagnose(&shot_formats::decode(black_box(&bytes))?));
        times.push(start.elapsed());
    }
    times.sort();
    println!("{:.1}", times[RUNS / 2].as_secs_f64() * 1e6);
    Ok(())
}
