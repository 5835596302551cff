//! A shot's curves as a few lines of text. Each curve has its own mark, so no colour is needed.

use demitasse_contract::shots::Shot;

const COLUMNS: usize = 66;
const ROWS: usize = 13;
/// The channel, its mark, its legend and what it is divided by to share the axis. Later ones are drawn on top.
const CURVES: [(&str, char, &str, f32); 3] = [
    ("weight_g", '+', "weight, tens of g", 10.0),
    ("pump_flow_ml_s", '·', "pump flow, ml/s (estimate)", 1.0),
    ("pressure_bar", '●', "pressure, bar", 1.0),
];

/// Empty for a shot with nothing to draw.
pub fn draw(shot: &Shot) -> String {
    let (first_s, last_s) = (shot.time_s[0], shot.time_s[shot.time_s.len() - 1]);
    let mut grid = [[' '; COLUMNS]; ROWS];
    let mut legend = Vec::new();
    for (name, mark, label, divisor) in CURVES {
        let Some(channel) = shot.channels.iter().find(|channel| channel.name == name) else { continue };
        legend.insert(0, format!("{mark} {label}"));
        for column in 0..COLUMNS {
            let time_s = first_s + (last_s - first_s) * column as f32 / (COLUMNS - 1) as f32;
            let sample = shot.time_s.partition_point(|&earlier| earlier < time_s).min(shot.time_s.len() - 1);
            // One row is one unit; what is off the scale is not drawn.
            if let Some(row) = grid.get_mut((channel.values[sample] / divisor).round() as usize) {
                row[column] = mark;
            }
        }
    }
    if legend.is_empty() {
        return String::new();
    }
    let mut text = String::new();
    for (level, row) in grid.iter().enumerate().rev() {
        let axis = if level % 3 == 0 { format!("{level:>4} ┤") } else { "     │".into() };
        text += &format!("{axis}{}\n", String::from_iter(row).trim_end());
    }
    let [start, middle, end] = [first_s, (first_s + last_s) / 2.0, last_s].map(|seconds| format!("{seconds:.0} s"));
    let third = COLUMNS / 3;
    text + &format!(
        "     └{}\n      {start:<third$}{middle:^third$}{end:>third$}\n      {}\n",
        "─".repeat(COLUMNS),
        legend.join("   ")
    )
}
