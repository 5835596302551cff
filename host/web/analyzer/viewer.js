// The log in view, with any others laid over it.

import { Chart } from "../chart/chart.js";
import { LAYER_NAMES } from "../chart/paint.js";
import { originOf, plotOf } from "../chart/plots.js";
import { button, download, fill, grid, h, tiles } from "../dom.js";
import { csv, date, heading, measure } from "../format.js";
import { FACTS, factOf, otherKindOf, titleOf } from "./facts.js";
import { endingOf, summary } from "./summary.js";

/** An overlaid log's letter and dashes, with its name. @param {number} layer @param {string} name */
export const layerKey = (layer, name) =>
  h("span", {}, h("b", { class: `layer layer-${layer}` }, LAYER_NAMES[layer]), name);

/** @param {Entry} entry */
function captionOf({ name, log }) {
  const ending = endingOf(log.groups.run ?? {});
  const parts = [titleOf(log) && !log.details.sample && name, date(log.details.started_at_unix_s), log.details.machine];
  return [...parts, ending && `Ended by ${ending}`].filter(Boolean).join(" · ");
}

/** @param {Log} log */
function badgesOf(log) {
  const [{ details }, kind] = [log, otherKindOf(log)];
  const badges = [details.sample && "Sample", details.simulated && "Simulated", details.incomplete && "Incomplete"];
  return [...badges, kind && heading(kind)].filter((badge) => typeof badge === "string");
}

/** @param {Entry[]} entries */
function curvesCsv(entries) {
  const names = [...new Set(entries.flatMap(({ log }) => Object.keys(log.channels)))];
  // Seven digits are all that an f32 holds.
  const exact = (/** @type {number | undefined} */ value) => value && Number(value.toPrecision(7));
  const rows = entries.flatMap(({ name, log }) =>
    Array.from(log.time, (time, index) => [
      name,
      Boolean(log.details.simulated),
      exact(time),
      ...names.map((channel) => exact(log.channels[channel]?.[index])),
    ]),
  );
  return csv([["file", "simulated", "time_s", ...names], ...rows]);
}

export class Viewer {
  #chart = new Chart();
  #title = h("div", { class: "title" });
  #facts = h("div", { class: "facts" });
  #side = h("aside", { class: "card side", "aria-label": "Analysis" });
  #aligned = h("input", { type: "checkbox", checked: true, change: () => this.show(this.#entries) });
  #alignment = h("label", { hidden: true }, this.#aligned, " Align at first drip");
  /** @type {Entry[]} */
  #entries = [];

  /** @param {(by: number) => void} step Moves to another log of the table. */
  constructor(step) {
    this.stepButtons = h(
      "span",
      { class: "joined", hidden: true },
      button("‹", () => step(-1), { "aria-label": "Previous in the table" }),
      button("›", () => step(1), { "aria-label": "Next in the table" }),
    );
    const exports = h(
      "span",
      { class: "joined" },
      button("PNG", () => this.#savePicture(), { title: "Save the chart" }),
      button("CSV", () => download(`${this.#fileName()}.csv`, curvesCsv(this.#entries)), { title: "Save the curves" }),
    );
    const tools = h("div", { class: "tools" }, this.#alignment, this.stepButtons, this.#chart.zoomButtons, exports);
    const main = h("article", { class: "card" }, h("header", {}, this.#title, tools), this.#facts, this.#chart.element);
    this.element = h("div", { class: "viewer", hidden: true }, main, this.#side);
  }

  /** @param {Entry[]} entries The first leads. */
  show(entries) {
    this.#entries = entries;
    this.element.hidden = entries.length === 0;
    if (entries.length === 0) return;
    const [{ name, log }] = entries;
    const isOverlay = entries.length > 1;
    const atFirstDrip = isOverlay && this.#aligned.checked;
    this.#alignment.hidden = !isOverlay || log.kind !== "shot";

    const badges = badgesOf(log).map((badge) => h("span", { class: "badge" }, badge));
    fill(this.#title, h("h2", {}, titleOf(log) || name, badges), h("p", { class: "muted" }, captionOf(entries[0])));
    const facts = FACTS[log.kind];
    const values = (/** @type {Log} */ log) => facts.map((fact) => measure(factOf(log, fact), fact.unit, fact.digits));
    if (isOverlay) {
      const rows = entries.map(({ name, log }, layer) => [layerKey(layer, name), ...values(log)]);
      fill(this.#facts, grid([heading(log.kind), ...facts.map((fact) => fact.label)], rows));
    } else {
      const reason = (/** @type {number} */ index) =>
        log.reasons[`${facts[index].group}.${facts[index].name}`]?.replace(/^unknown$/, "");
      fill(this.#facts, tiles(values(log).map((value, index) => [facts[index].label, value, reason(index)])));
    }
    const point = (/** @type {number} */ at) => {
      this.#chart.moveCursor(at - originOf(log, atFirstDrip));
      this.#chart.element.scrollIntoView({ block: "nearest" });
    };
    fill(this.#side, summary(log, point));
    this.#chart.show(plotOf(entries, atFirstDrip));
  }

  #fileName = () => `${this.#entries[0].name.replace(/^.*\/|\.\w+$/g, "")}-curves`;

  async #savePicture() {
    const [lead, ...others] = this.#entries;
    const title = [titleOf(lead.log) || lead.name, ...badgesOf(lead.log)].join(" · ");
    const layers = this.#entries.map(
      ({ name, log }, layer) => `${LAYER_NAMES[layer]}: ${name}${log.details.simulated ? " (simulated)" : ""}`,
    );
    const findings = lead.log.findings.map(({ name }, index) => `(${index + 1}) ${heading(name)}`);
    const caption = [...(others.length > 0 ? layers : [captionOf(lead)]), ...findings].join("    ");
    const picture = await this.#chart.picture(title, caption);
    if (picture) download(`${this.#fileName()}.png`, picture);
  }
}
