// What a chart of shots or of roasts holds.

import { numeric } from "../format.js";

/** @type {Record<Kind, (Omit<Panel, "series"> & { quantities: Quantity[] })[]>} */
const LAYOUTS = {
  shot: [
    {
      share: 9,
      quantities: [
        {
          channel: "pressure_bar",
          label: "Pressure",
          unit: "bar",
          color: "blue",
          target: "target_pressure_bar",
          filled: true,
        },
        {
          channel: "pump_flow_ml_s",
          label: "Pump flow (est.)",
          unit: "ml/s",
          color: "green",
          target: "target_flow_ml_s",
          spiky: true,
        },
        { channel: "weight_g", label: "Weight", unit: "g", color: "amber", right: true, spiky: true, leastSpan: 10 },
        {
          channel: "scale_flow_g_s",
          label: "Scale flow",
          unit: "g/s",
          color: "amber",
          thin: true,
          spiky: true,
          optional: true,
        },
        {
          channel: "puck_flow_ml_s",
          label: "Puck flow (est.)",
          unit: "ml/s",
          color: "green",
          thin: true,
          spiky: true,
          optional: true,
        },
      ],
    },
    {
      share: 2.4,
      floating: true,
      quantities: [
        { channel: "temperature_c", label: "Temperature", unit: "°C", color: "red", target: "target_temperature_c" },
      ],
    },
    {
      share: 2.4,
      quantities: [
        { channel: "resistance", label: "Resistance", unit: "", color: "violet", sparse: true, spiky: true, digits: 2 },
      ],
    },
  ],
  roast: [
    {
      share: 10,
      floating: true,
      quantities: [
        { channel: "bean_temp_c", label: "Bean", unit: "°C", color: "amber", filled: true },
        { channel: "env_temp_c", label: "Environment", unit: "°C", color: "red", thin: true },
        {
          channel: "bean_ror_c_per_min",
          label: "Rate of rise",
          unit: "°C/min",
          color: "blue",
          right: true,
          whileRoasting: true,
          spiky: true,
        },
      ],
    },
    {
      share: 2.4,
      quantities: [
        { channel: "heat_level_percent", label: "Heat", unit: "%", color: "violet", digits: 0 },
        { channel: "fan_level_percent", label: "Fan", unit: "%", color: "green", thin: true, digits: 0 },
      ],
    },
  ],
};

/** The curve that a finding is pinned to, where it is not the first. @type {Record<string, string>} */
const PINNED_TO = {
  low_temperature: "temperature_c",
  temperature_sensor_fault: "temperature_c",
  scale_dropout: "weight_g",
  scale_fault: "weight_g",
  false_weight_stop: "weight_g",
  stop_overrun: "weight_g",
  ror_crash: "bean_ror_c_per_min",
  ror_flick: "bean_ror_c_per_min",
  stall: "bean_ror_c_per_min",
};

export const MILESTONES = [
  ["charge", "Charge"],
  ["turning_point", "Turning point"],
  ["dry_end", "Dry end"],
  ["first_crack", "First crack"],
  ["drop", "Drop"],
];

/** The time that counts as zero: a roast's charge, or an aligned shot's first drip. */
export function originOf(/** @type {Log} */ { kind, groups }, atFirstDrip = false) {
  if (kind === "roast") return numeric(groups.roast?.charge_s) ?? 0;
  return (atFirstDrip && numeric(groups.facts?.first_drip_s)) || 0;
}

/** @param {Log} log @returns {{ bands: [unknown, unknown, string][], marks: [unknown, string][] }} */
function landmarks({ kind, time, groups, phases }) {
  if (kind === "roast") {
    const { charge_s, dry_end_s, first_crack_s, drop_s } = groups.roast ?? {};
    // The stage that a roast is still in runs to the last sample.
    const end = drop_s ?? time.at(-1);
    return {
      bands: [
        [charge_s, dry_end_s ?? (first_crack_s ? null : end), "Drying"],
        [dry_end_s, first_crack_s ?? (drop_s ? null : end), "Browning"],
        [first_crack_s, end, "Development"],
      ],
      marks: MILESTONES.map(([name, label]) => [groups.roast?.[`${name}_s`], label]),
    };
  }
  return {
    bands: phases.map(({ name, start_time_seconds: start, duration_seconds: length }, index) => [
      start,
      phases[index + 1]?.start_time_seconds ?? Number(start) + Number(length),
      String(name ?? ""),
    ]),
    marks: [
      [groups.facts?.first_drip_s, "First drip"],
      [groups.facts?.pump_off_s, "Pump off"],
    ],
  };
}

/** @param {Log} log @param {Quantity} quantity */
function samplesOf({ time, channels, groups }, { channel, whileRoasting }) {
  const values = channels[channel] ?? [];
  if (!whileRoasting) return { time, values };
  const from = numeric(groups.roast?.turning_point_s) ?? numeric(groups.roast?.charge_s) ?? -Infinity;
  const first = time.findLastIndex((at) => at <= from) + 1;
  const end = time.findLastIndex((at) => at < (numeric(groups.roast?.drop_s) ?? Infinity)) + 1;
  return { time: time.slice(first, end), values: values.slice(first, end) };
}

/** @param {Span[]} spans @returns {Span} */
function union(spans) {
  const from = Math.min(...spans.map(([from]) => from));
  return [from, Math.max(from + 1, ...spans.map(([, to]) => to))];
}

/** The first log leads: the phases, marks and findings are its own. @param {Entry[]} entries @returns {Plot} */
export function plotOf(entries, atFirstDrip = false) {
  const logs = entries.map(({ log }) => log);
  const [lead] = logs;
  const origins = logs.map((log) => originOf(log, atFirstDrip));
  const panels = LAYOUTS[lead.kind].map(({ quantities, ...panel }) => ({
    ...panel,
    series: quantities.flatMap((quantity) =>
      logs.flatMap((log, layer) => {
        const own = { quantity, origin: origins[layer], layer };
        // Dashes tell overlaid logs apart, so a target is drawn only beside a log that is alone.
        const target = logs.length === 1 ? log.channels[quantity.target ?? ""] : undefined;
        const targets = target?.some(Boolean) ? [{ ...own, time: log.time, values: target, isTarget: true }] : [];
        const measured = samplesOf(log, quantity);
        return measured.values.length > 0 ? [{ ...own, ...measured, isTarget: false }, ...targets] : [];
      }),
    ),
  }));

  /** @type {Span[]} */
  const extents = logs.map(({ time }, layer) => [(time[0] ?? 0) - origins[layer], (time.at(-1) ?? 0) - origins[layer]]);
  // A roast's log often runs on through a long preheat and cooling.
  const homes = logs.map(({ groups }, layer) => {
    const [from, to] = extents[layer];
    const start = numeric(groups.roast?.charge_s) === undefined ? from : Math.max(from, -30);
    const drop = (numeric(groups.roast?.drop_s) ?? Infinity) - origins[layer];
    return /** @type {Span} */ ([start, Math.min(to, drop + 45)]);
  });

  const shifted = (/** @type {unknown} */ time) => (numeric(time) ?? NaN) - origins[0];
  const { bands, marks } = landmarks(lead);
  return {
    panels: panels.filter((panel) => panel.series.length > 0),
    layers: entries.map(({ name }) => name),
    bands: bands
      .map(([from, to, label]) => ({ span: /** @type {Span} */ ([shifted(from), shifted(to)]), label }))
      .filter(({ span }) => span[0] < span[1]),
    marks: marks.map(([at, label]) => ({ at: shifted(at), label })).filter(({ at }) => !Number.isNaN(at)),
    pins: lead.findings
      .map(({ at, name }, index) => ({ at: shifted(at), label: String(index + 1), channel: PINNED_TO[name] }))
      .filter(({ at }) => !Number.isNaN(at)),
    extent: union(extents),
    home: union(homes),
    inMinutes: lead.kind === "roast",
  };
}
