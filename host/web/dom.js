// Elements are built from nodes and text, never from markup, so no name or note can become code.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * A function is a listener; `false` and `undefined` leave the attribute out.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const svg = (tag, attributes, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @template {Element} Made
 * @param {Made} element @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces the children. Keyboard focus moves to the new element with the same `data-key`.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.firstChild && parent.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.getAttribute("data-key");
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.flat().filter(Boolean)));
  const again = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
  return parent;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} click
 * @param {Attributes} [attributes]
 */
export const button = (label, click, attributes = {}) =>
  h("button", { type: "button", "data-key": label, click, ...attributes }, label);

/** @param {string[]} headings @param {Child[][]} rows The first cell names the row. */
export const grid = (headings, rows) =>
  h(
    "table",
    {},
    h("thead", {}, h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h(
      "tbody",
      {},
      rows.map(([name, ...cells]) =>
        h("tr", {}, h("th", { scope: "row" }, name), ...cells.map((cell) => h("td", {}, cell))),
      ),
    ),
  );

/** @param {[label: string, value: Child, note?: Child][]} figures */
export const tiles = (figures) =>
  h(
    "dl",
    { class: "tiles" },
    figures.map(([label, value, note]) =>
      h("div", {}, h("dt", {}, label), h("dd", {}, value), note && h("dd", { class: "note" }, note)),
    ),
  );

/** @param {string} title @param {(Child | Child[])[]} children */
export const section = (title, ...children) => h("section", {}, h("h3", {}, title), ...children);

/** @param {string} name @param {Blob} content */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
