// The espresso machine's readings, and the curve of the shot under way.

import { Chart } from "../chart/chart.js";
import { plotOf } from "../chart/plots.js";
import { fill, h, tiles } from "../dom.js";
import { heading, measure, numeric } from "../format.js";

const CHANNELS = [
  "pressure_bar",
  "target_pressure_bar",
  "pump_flow_ml_s",
  "weight_g",
  "temperature_c",
  "target_temperature_c",
];
const USUAL_SHOT_S = 30;

/** @param {Figures[]} readings Each with `elapsed_s`. @returns {Log} */
function logOf(readings) {
  const column = (/** @type {string} */ name) => readings.map((reading) => numeric(reading[name]) ?? 0);
  const known = CHANNELS.filter((name) => readings.some((reading) => name in reading));
  const starts = readings.filter(({ phase }, index) => phase && phase !== readings[index - 1]?.phase);
  const phases = starts.map(({ phase, elapsed_s }) => ({
    name: phase,
    start_time_seconds: elapsed_s,
    duration_seconds: Number(readings.at(-1)?.elapsed_s) - Number(elapsed_s),
  }));
  const channels = Object.fromEntries(known.map((name) => [name, column(name)]));
  const unanalyzed = {
    details: {},
    groups: {},
    annotations: {},
    reasons: {},
    findings: [],
    warnings: [],
    producedBy: "",
  };
  return { kind: "shot", time: column("elapsed_s"), channels, phases, ...unanalyzed };
}

export class LiveShot {
  isUnderWay = false;
  /** @type {Figures[]} */
  #readings = [];
  #beganAt = 0;
  /** At the last readings, so that a shot keeps its curve through a gap in them. */
  #wasRunning = false;
  #chart = new Chart();
  #title = h("header", {}, h("h2", {}, "Espresso machine"));
  #facts = h("div", { class: "facts large" }, h("p", { class: "muted" }, "Connecting…"));

  element = h("article", { class: "card" }, this.#title, this.#facts, this.#chart.element);

  constructor() {
    this.#chart.element.hidden = true;
  }

  /** @param {Figures} now The machine's readings, or `error`. */
  hear(now) {
    const hasBegun = now.shot_running && !this.#wasRunning;
    this.isUnderWay = Boolean(now.shot_running);
    if (!now.error) this.#wasRunning = this.isUnderWay;
    if (hasBegun) [this.#readings, this.#beganAt] = [[], performance.now()];
    if (this.isUnderWay) this.#add(now);

    const state = this.isUnderWay ? "Brewing" : now.mode && heading(`${now.mode} mode`);
    const badges = [state, now.simulated && "Simulated"].map(
      (badge) => typeof badge === "string" && badge && h("span", { class: "badge" }, badge),
    );
    const caption = [now.profile_name, this.isUnderWay && "Only the machine itself can stop a shot"]
      .filter(Boolean)
      .join(" · ");
    fill(
      this.#title,
      h("div", { class: "title" }, h("h2", {}, "Espresso machine", badges), h("p", { class: "muted" }, caption)),
    );
    if (now.error) {
      fill(this.#facts, h("p", { class: "muted" }, String(now.error)));
      return;
    }
    fill(
      this.#facts,
      tiles([
        [this.isUnderWay ? "Time" : "Last shot", measure(this.#readings.at(-1)?.elapsed_s, "s")],
        ["Pressure", measure(now.pressure_bar, "bar")],
        ["Pump flow (est.)", measure(now.pump_flow_ml_s, "ml/s")],
        ["Weight", measure(now.weight_g, "g")],
        ["Temperature", measure(now.temperature_c, "°C")],
        ["Target", measure(now.target_temperature_c, "°C")],
      ]),
    );
  }

  /** @param {Figures} now */
  #add(now) {
    const elapsed_s = numeric(now.elapsed_s) ?? (performance.now() - this.#beganAt) / 1000;
    if (elapsed_s < Number(this.#readings.at(-1)?.elapsed_s)) this.#readings = [];
    this.#readings.push({ ...now, elapsed_s });
    const plot = plotOf([{ name: "This shot", log: logOf(this.#readings) }]);
    plot.home = plot.extent = [0, Math.max(USUAL_SHOT_S, elapsed_s)];
    this.#chart.element.hidden = false;
    this.#chart.show(plot, this.#readings.length > 1);
  }
}
