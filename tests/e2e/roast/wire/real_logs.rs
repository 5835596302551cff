//! The safe defaults against real Hottop roasts, played through the driver at 100 times their speed.

use super::*;
use crate::support::corpus;

#[test]
fn no_real_hottop_roast_trips_the_policy() {
    let Some(folder) = corpus("roast") else { return };
    let artisan = (1..=8).map(|number| format!("alog/hottop-{number}.alog"));
    let logs = artisan.chain((1..=2).map(|number| format!("roastpilot/roast-{number}/roast.jsonl")));
    std::thread::scope(|scope| {
        for log in logs.map(|log| folder.join(log)) {
            scope.spawn(move || replay(&log));
        }
    });
}

fn replay(log: &Path) {
    let home = Home::new();
    home.run(&["roast", "convert", log.to_str().unwrap(), "log.jsonl"]).ok();
    let text = read(&json!(home.path().join("log.jsonl")));
    let rows: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let time_s = |row: &Value| row["monotonic_seconds"].as_f64().unwrap();
    let peak = rows.iter().max_by_key(|row| row["bean_temp_c"].as_f64().map(|celsius| celsius as i64)).unwrap();
    let end_s = time_s(peak) + 60.0;

    let mut bench = Bench::cold(home, "");
    bench.rig.state().speed = 100;
    let (began, mut asked) = (std::time::Instant::now(), [0, 0]);
    let mut pending = Vec::new();
    // The drop is left out, so the limits also meet the peak that follows it as if beans were still in.
    for row in rows.iter().filter(|row| time_s(row) <= end_s) {
        std::thread::sleep(std::time::Duration::from_secs_f64(time_s(row) / 100.0).saturating_sub(began.elapsed()));
        if row["kind"] == "beans_added" {
            pending.push(bench.server.send_call("mark_beans_added", json!({})));
        }
        let (Some(bean), Some(environment)) = (row["bean_temp_c"].as_f64(), row["env_temp_c"].as_f64()) else {
            continue;
        };
        bench.rig.read(bean.round() as u16, environment.round() as u16);
        for (control, asked) in ["heat", "fan"].into_iter().zip(&mut asked) {
            let name = format!("{control}_level_percent");
            let level = row[&name].as_u64().unwrap_or(0);
            if std::mem::replace(asked, level) != level {
                pending.push(bench.server.send_call(&format!("set_{control}"), json!({name: level})));
            }
        }
    }
    let state = bench.server.run("get_roast_state");
    let verdicts = column(&state["alerts"], "verdict");
    assert!(state["phase"] == "roasting" && verdicts.iter().all(|verdict| *verdict == "allow"), "{log:?}: {state}");
    assert!(bench.rig.sent().iter().any(|wire| wire[0] == 100), "{log:?} never had heat");
    for call in pending {
        assert_eq!(bench.server.receive(call)["result"]["structuredContent"]["verdict"], "allow", "{log:?}");
    }
}
