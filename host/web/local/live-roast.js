// The roast under way. The figures come from the same component as in the analyzer.

import { findings, milestones } from "../analyzer/summary.js";
import { layerKey } from "../analyzer/viewer.js";
import { Chart } from "../chart/chart.js";
import { originOf, plotOf } from "../chart/plots.js";
import { button, fill, h, section, tiles } from "../dom.js";
import { analyze } from "../engine/pool.js";
import { heading, measure, messageOf, minutes } from "../format.js";
import { tool } from "./api.js";

/**
 * @typedef {{ kind: string, monotonic_seconds: number, payload: Figures }} RoastEvent
 * @typedef {object} Change
 * @property {string} session_id
 * @property {string} phase
 * @property {boolean} closed
 * @property {Figures} device_state
 * @property {Record<string, number>[]} samples
 * @property {RoastEvent[]} events
 */

const CHANNELS = ["bean_temp_c", "env_temp_c", "heat_level_percent", "fan_level_percent"];
/** @type {Record<string, string | undefined>} */
const TAGS = { number: "number", string: "text", boolean: "flag" };
const NO_REFERENCE = "To draw a past roast behind this one, open its log and tick it under Shots.";
const SILENCE_MS = 10_000;
const REDRAW_MS = 500;

/** The contract's `roast`. @param {Change} roast */
function witRoast({ samples, events }) {
  const figures = (/** @type {Figures} */ payload) =>
    Object.entries(payload).map(([name, val]) => ({
      name,
      value: { tag: TAGS[typeof val] ?? "absent", val: val ?? "" },
    }));
  return {
    timeS: Float64Array.from(samples, (sample) => sample.monotonic_seconds),
    channels: CHANNELS.map((name) => ({ name, values: Float32Array.from(samples, (sample) => sample[name]) })),
    events: events.map((event) => ({
      kind: event.kind,
      timeS: event.monotonic_seconds,
      payload: figures(event.payload),
    })),
    details: [],
    warnings: [],
  };
}

export class LiveRoast {
  /** Everything so far. @type {Change | undefined} */
  #roast;
  /** @type {Log | undefined} */
  #log;
  #isFollowing = false;
  #heardAt = 0;
  #isAnalyzing = false;
  #references;
  #chart = new Chart();
  #title = h("div", { class: "title" });
  #facts = h("div", { class: "facts large" });
  #problem = h("p", { class: "caution", role: "alert", hidden: true });
  #alert = h("p", { class: "caution", role: "alert", hidden: true });
  #side = h("aside", { class: "card side", "aria-label": "The roast so far" });
  #drop = button("Drop the beans", () => confirm("Cut the heat and drop the beans now?") && this.#call("drop_beans"));
  #cool = button("Stop cooling", () => this.#call("stop_cooling"));

  element = h(
    "div",
    { class: "viewer", hidden: true },
    h(
      "article",
      { class: "card" },
      h("header", {}, this.#title, h("div", { class: "tools" }, this.#drop, this.#cool, this.#chart.zoomButtons)),
      this.#problem,
      this.#alert,
      this.#facts,
      this.#chart.element,
    ),
    this.#side,
  );

  /** @param {() => Entry[]} references The roasts to draw behind it. */
  constructor(references) {
    this.#references = references;
    setInterval(() => this.#render(), SILENCE_MS / 4);
  }

  /** @param {Change | null} change `null` when the roast has gone out of sight. */
  hear(change) {
    if (change) {
      const before = this.#isFollowing && this.#roast?.session_id === change.session_id ? this.#roast : undefined;
      if (!before) this.#log = undefined;
      const [samples, events] = [before?.samples ?? [], before?.events ?? []];
      this.#roast = { ...change, samples: samples.concat(change.samples), events: events.concat(change.events) };
      this.#heardAt = performance.now();
      this.#analyze();
    }
    this.#isFollowing = change !== null;
    this.#render();
  }

  get isUnderWay() {
    return this.#isFollowing && !this.#roast?.closed;
  }

  /** @param {string} name */
  #call(name) {
    this.#problem.hidden = true;
    tool(name).catch((error) => this.#complain(error));
  }

  /** @param {unknown} error */
  #complain(error) {
    fill(this.#problem, messageOf(error)).hidden = false;
  }

  async #analyze() {
    if (this.#isAnalyzing) return;
    this.#isAnalyzing = true;
    for (let done; this.#roast && done !== this.#roast; ) {
      done = this.#roast;
      try {
        this.#draw(await analyze({ roast: witRoast(done) }), done);
      } catch (error) {
        this.#log = undefined;
        this.#complain(error);
      }
      await new Promise((resolve) => setTimeout(resolve, REDRAW_MS));
    }
    this.#isAnalyzing = false;
  }

  /** @param {Log} log @param {Change} roast */
  #draw(log, { events }) {
    const references = this.#references();
    const layers = [{ name: "This roast", log }, ...references];
    const plot = plotOf(layers);
    // The present stays in view, but not a reference's cooling.
    if (this.isUnderWay) plot.home[1] = Math.max(plot.home[1], (log.time.at(-1) ?? 0) - originOf(log));
    this.#chart.show(plot, this.#log !== undefined);
    this.#log = log;
    // A fault that the policy raised repeats its alert.
    const notices = events.filter(({ kind }) => kind === "alert" || kind === "fault");
    const alerts = notices
      .filter(({ payload }) => !notices.some((other) => String(payload.reason).endsWith(`: ${other.payload.message}`)))
      .map(
        ({ monotonic_seconds: at, payload }) =>
          `${minutes(at - originOf(log))} ${payload.message ?? `Stopped: ${payload.reason}`}`,
      );
    const [newest, ...earlier] = alerts.slice(-6).reverse();
    if (this.#alert.textContent !== (newest ?? "")) fill(this.#alert, newest).hidden = !newest;
    fill(
      this.#side,
      earlier.length > 0 && section("Earlier alerts", ...earlier.map((alert) => h("p", { class: "caution" }, alert))),
      findings(log, (at) => this.#chart.moveCursor(at - originOf(log))),
      milestones(log),
      section(
        "Reference",
        references.length > 0
          ? layers.map(({ name }, layer) => h("p", { class: "written" }, layerKey(layer, name)))
          : h("p", { class: "muted" }, NO_REFERENCE),
      ),
    );
    this.#render();
  }

  #render() {
    this.element.hidden = !this.#roast;
    if (!this.#roast) return;
    const { phase, closed, device_state: device, samples, events } = this.#roast;
    const isStale = !closed && (!this.#isFollowing || device.stale || performance.now() - this.#heardAt > SILENCE_MS);
    const badges = [
      device.simulated && "Simulated",
      closed && "Ended",
      isStale && "No fresh readings: check the roaster",
    ];
    const shown = badges.map((badge) => typeof badge === "string" && h("span", { class: "badge" }, badge));
    fill(this.#title, h("h2", {}, heading(phase).replace("Pre roast", "Preheating"), shown));
    this.#drop.hidden = closed;
    const has = (/** @type {string} */ kind) => events.some((event) => event.kind === kind);
    this.#cool.hidden = closed || !device.cooling_on || (has("beans_added") && !has("beans_dropped"));

    const { roast = {}, projection = {} } = this.#log?.groups ?? {};
    const outlook = phase === "fault" ? { ror_c_per_min: projection.ror_c_per_min } : projection;
    /** @type {Figures} */
    const now = isStale || closed ? {} : { ...device, ...outlook };
    const elapsed = this.#log && (samples.at(-1)?.monotonic_seconds ?? 0) - originOf(this.#log);
    const hasCracked = typeof roast.first_crack_s === "number";
    fill(
      this.#facts,
      tiles([
        ["Time", measure(roast.total_s ?? elapsed, "min")],
        ["Bean", measure(now.bean_temp_c, "°C", 0)],
        ["Rate of rise", measure(now.ror_c_per_min, "°C/min")],
        ["Environment", measure(now.env_temp_c, "°C", 0)],
        ["Heat", measure(now.heat_level_percent, "%", 0)],
        ["Fan", measure(now.fan_level_percent, "%", 0)],
        hasCracked
          ? ["Drop in", measure(now.drop_in_s, "min")]
          : ["First crack in", measure(now.first_crack_in_s, "min")],
      ]),
    );
  }
}
