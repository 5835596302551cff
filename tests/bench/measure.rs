//! Timing any MCP server.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::{Home, Mcp};

const STARTS: usize = 11;

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let began = Instant::now();
    let result = work();
    (began.elapsed().as_secs_f64() * 1e3, result)
}

pub fn median_ms<T>(runs: usize, mut work: impl FnMut(usize) -> T) -> f64 {
    median((0..runs).map(|run| milliseconds(|| work(run)).0))
}

/// The sum of each step's median, from the times that the host logs at debug level.
pub fn logged_us(log: &str, steps: &[&str]) -> f64 {
    let times = |step| log.lines().filter_map(move |line| line.split_once(step)?.1.strip_prefix(" us=")?.parse().ok());
    steps.iter().map(|step| median(times(*step))).sum()
}

/// Our server, or with `peer` another one in the same folder and environment. The line is split at spaces.
pub fn server(home: &Home, peer: Option<&str>) -> Command {
    let mut command = home.command();
    match peer.map(str::split_whitespace) {
        None => drop(command.arg("serve")),
        Some(mut words) => {
            let ours = std::mem::replace(&mut command, Command::new(words.next().expect("a command line")));
            command.args(words).current_dir(home.path());
            command.envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
        }
    }
    command.stderr(Stdio::null());
    command
}

/// From starting the process to having read the reply to `tools/list`.
pub fn start_ms(mut command: impl FnMut() -> Command) -> f64 {
    median((0..STARTS).map(|_| {
        let mut command = command();
        milliseconds(|| {
            let mut server = Mcp::start(&mut command);
            assert!(!server.tools().is_empty());
            server
        })
        .0
    }))
}

pub fn peak_mb(server: &Mcp) -> f64 {
    memory_mb(server, "VmHWM")
}

/// Without the pages of the program's own files, which the system shares and can drop.
pub fn private_mb(server: &Mcp) -> f64 {
    memory_mb(server, "RssAnon")
}

fn memory_mb(server: &Mcp, field: &str) -> f64 {
    server.process.memory_kib(field) as f64 * 1024.0 / 1e6
}
