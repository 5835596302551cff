// The sortable table of every shot, or every roast, that is open.

import { button, download, fill, h } from "../dom.js";
import { counted, csv, date, measure, words } from "../format.js";
import { FACTS, factOf, titleOf } from "./facts.js";

/**
 * @typedef {object} TableColumn
 * @property {string} name
 * @property {string} label
 * @property {(entry: Entry) => Value} value
 * @property {(value: Value) => Node | string} [show]
 * @property {boolean} [isNumber]
 * @property {boolean} [isOptional] It is left out while no log has a value for it.
 *
 * @typedef {object} Choice
 * @property {Entry | undefined} lead
 * @property {Set<Entry>} compared
 * @property {boolean} isFull No more can be compared.
 */

const PAGE = 100;
const ORDER = new Intl.Collator(undefined, { numeric: true });

/** @param {Kind} kind @returns {TableColumn[]} */
const columnsOf = (kind) => [
  { name: "file", label: "Name", value: (entry) => entry.name },
  { name: "title", label: kind === "shot" ? "Profile" : "Title", value: ({ log }) => titleOf(log) },
  { name: "started_at_unix_s", label: "Date", value: ({ log }) => log.details.started_at_unix_s ?? null, show: date },
  ...[
    ["coffee", "Coffee"],
    ["grind_setting", "Grind"],
    ["rating", "Stars"],
  ].map(([name, label]) => ({
    name,
    label,
    isOptional: true,
    value: (/** @type {Entry} */ { log }) => log.details[name] ?? "",
  })),
  ...FACTS[kind].map((fact) => ({
    ...fact,
    isNumber: true,
    value: (/** @type {Entry} */ { log }) => factOf(log, fact),
    show: (/** @type {Value} */ value) => measure(value, fact.unit, fact.digits),
  })),
  { name: "findings", label: "Findings", value: ({ log }) => log.findings.map(({ name }) => words(name)).join(", ") },
];

export class Table {
  /** In the order shown. @type {Entry[]} */
  rows = [];
  /** @type {Entry[]} */
  #entries = [];
  /** @type {Choice} */
  #choice = { lead: undefined, compared: new Set(), isFull: false };
  /** @type {TableColumn | undefined} */
  #sortedBy;
  #allColumns;
  #direction = 1;
  #limit = PAGE;
  #count = h("h2");
  #filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", input: () => this.#render() });
  #table = h("table");
  #more = button("Show more", () => {
    this.#limit *= 3;
    this.#render();
  });

  /** @param {Kind} kind @param {{ view(entry: Entry): void, compare(entry: Entry): void }} actions */
  constructor(kind, actions) {
    this.kind = kind;
    this.actions = actions;
    this.columns = this.#allColumns = columnsOf(kind);
    const save = button("Export table", () => this.#save());
    this.element = h(
      "section",
      { class: `card list ${kind}s`, hidden: true },
      h("header", {}, this.#count, h("div", { class: "tools" }, this.#filter, save)),
      h("div", { class: "scroller" }, this.#table, this.#more),
    );
  }

  /** @param {Entry[]} entries @param {Choice} choice */
  show(entries, choice) {
    this.#entries = entries.filter(({ log }) => log.kind === this.kind && !log.details.sample);
    this.#choice = choice;
    this.columns = this.#allColumns.filter((column) => !column.isOptional || this.#entries.some(column.value));
    this.#render();
  }

  #arranged() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const matches = (/** @type {Entry} */ entry) =>
      this.columns.some((column) => !column.show && String(column.value(entry)).toLowerCase().includes(wanted));
    const rows = wanted ? this.#entries.filter(matches) : this.#entries;
    const column = this.#sortedBy;
    if (!column) return rows;
    const isBlank = (/** @type {Value} */ value) => Number(value === null || value === "");
    return rows.toSorted((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      const order = typeof a === "number" && typeof b === "number" ? a - b : ORDER.compare(String(a), String(b));
      return isBlank(a) - isBlank(b) || order * this.#direction;
    });
  }

  #render() {
    this.rows = this.#arranged();
    this.element.hidden = this.#entries.length === 0;
    this.#more.hidden = this.rows.length <= this.#limit;
    const total = counted(this.#entries.length, this.kind);
    fill(this.#count, this.rows.length < this.#entries.length ? `${this.rows.length} of ${total}` : total);
    const headings = this.columns.map((column) => {
      const isSorted = column === this.#sortedBy;
      const sort = () => {
        this.#direction = isSorted ? -this.#direction : 1;
        this.#sortedBy = column;
        this.#render();
      };
      const order = isSorted && (this.#direction > 0 ? "ascending" : "descending");
      return h(
        "th",
        { scope: "col", class: column.isNumber && "number", "aria-sort": order },
        button(column.label, sort),
      );
    });
    const overlay = h("th", { scope: "col" }, this.kind === "shot" ? "Overlay" : "Reference");
    const rows = this.rows.slice(0, this.#limit).map((entry, index) => this.#row(entry, index));
    fill(this.#table, h("thead", {}, h("tr", {}, overlay, headings)), h("tbody", {}, rows));
  }

  /** @param {Entry} entry @param {number} index */
  #row(entry, index) {
    const { lead, compared, isFull } = this.#choice;
    const overlay = h("input", {
      type: "checkbox",
      checked: compared.has(entry),
      disabled: isFull && !compared.has(entry),
      "aria-label": `Overlay ${entry.name}`,
      "data-key": `overlay ${index}`,
      change: () => this.actions.compare(entry),
    });
    const name = button(entry.name, () => this.actions.view(entry), { "data-key": `view ${index}` });
    const cells = this.columns.slice(1).map(({ name, value, show = String, isNumber }) => {
      const click = () => this.actions.view(entry);
      return h("td", { class: isNumber && "number", "data-name": name, click }, show(value(entry)));
    });
    const simulated = Boolean(entry.log.details.simulated) && h("span", { class: "badge" }, "Simulated");
    return h(
      "tr",
      { "aria-current": entry === lead && "true" },
      h("td", {}, overlay),
      h("th", { scope: "row" }, name, simulated),
      cells,
    );
  }

  #save() {
    const rows = this.rows.map((entry) => [
      ...this.columns.map((column) => column.value(entry)),
      Boolean(entry.log.details.simulated),
    ]);
    download(`${this.kind}s.csv`, csv([[...this.columns.map((column) => column.name), "simulated"], ...rows]));
  }
}
