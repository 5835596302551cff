// Keeps the analyzer filled from the shot library.

import { button, fill, h } from "../dom.js";
import { messageOf } from "../format.js";
import { request, tool } from "./api.js";

const PAGE = 100;

/** @param {ShotRow} row */
export const nameOf = (row) => `Shot ${row.id ?? row.library_id}`;

/** @param {ShotRow} row @returns {Source} */
function sourceOf(row) {
  const { library_id: key, coffee, dose_g, grind, rating, notes, simulated } = row;
  const details = Object.entries({ coffee, dose_g, grind_setting: grind, rating, notes, simulated });
  return {
    key,
    name: nameOf(row),
    read: async () => (await request(`shots/${key.slice(1)}`)).arrayBuffer(),
    details: Object.fromEntries(details.filter(([, value]) => value)),
  };
}

export class Library {
  #analyzer;
  #olderFrom = 0;
  #note = h("span", { class: "muted" });
  #older = button("Load older shots", () => this.#load({ offset: this.#olderFrom, offline: true }), { hidden: true });

  element = h("p", { class: "status" }, this.#older, this.#note);

  /** @param {import("../analyzer/analyzer.js").Analyzer} analyzer */
  constructor(analyzer) {
    this.#analyzer = analyzer;
  }

  /** What is stored comes at once, and then what the machine has that is new. */
  async refresh() {
    await this.#load({ offline: true });
    await this.#load({});
  }

  /** @param {ShotRow} row */
  show(row) {
    this.#analyzer.showOne(sourceOf(row));
    location.hash = "shots";
  }

  /** @param {{ offset?: number, offline?: boolean }} query */
  async #load(query) {
    try {
      const found = await tool("search_shots", { ...query, limit: PAGE, all_runs: true });
      fill(this.#note, !query.offline && found.machine_offline);
      if (query.offset || this.#olderFrom <= PAGE) this.#olderFrom = found.next_offset ?? 0;
      this.#older.hidden = this.#olderFrom === 0;
      const sources = found.shots.filter((row) => !row.no_trace).map(sourceOf);
      await this.#analyzer.open(sources, query.offset ? "older" : "newer");
    } catch (error) {
      fill(this.#note, `The shot library cannot be read: ${messageOf(error)}`);
    }
  }
}
