// A plot with a cursor, zoom, and a legend that is also the read-out.

import { button, fill, h } from "../dom.js";
import { fixed, minutes, UNKNOWN } from "../format.js";
import { color, LAYER_NAMES, Painter } from "./paint.js";
import { clamp, indexAt, valueAt } from "./scale.js";

const HELP = "Chart. Arrow keys move the cursor, plus and minus zoom, Escape resets.";
const PICTURE = { width: 1200, height: 700, margin: 24, scale: 2 };

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height @param {number} scale */
function blankPen(canvas, width, height, scale) {
  Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(scale, scale);
  return pen;
}

export class Chart {
  #curves = h("canvas");
  #overlay = h("canvas");
  #stage = h("div", { class: "stage", tabindex: 0, role: "application", "aria-label": HELP });
  #legend = h("div", { class: "legend" });
  #spoken = h("p", { class: "unseen", "aria-live": "polite" });
  /** The curves that the person has switched on or off. @type {Map<Quantity, boolean>} */
  #chosen = new Map();
  /** @type {Plot | undefined} */
  #plot;
  /** @type {Painter | undefined} */
  #painter;
  /** @type {Span | undefined} */
  #zoom;
  /** @type {number | undefined} */
  #cursor;
  /** @type {number | undefined} */
  #dragStart;

  element = h("figure", { class: "chart" }, fill(this.#stage, this.#curves, this.#overlay), this.#legend, this.#spoken);
  zoomButtons = h(
    "span",
    { class: "joined" },
    button("−", () => this.#zoomBy(1.6), { "aria-label": "Zoom out" }),
    button("Fit", () => this.#setView(undefined), { title: "Drag across the chart to zoom in" }),
    button("+", () => this.#zoomBy(1 / 1.6), { "aria-label": "Zoom in" }),
  );

  constructor() {
    const stage = this.#stage;
    new ResizeObserver(() => this.#draw()).observe(stage);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
    stage.onpointerdown = (event) => {
      this.#point(event);
      if (event.pointerType !== "mouse" || event.button !== 0) return;
      this.#dragStart = this.#cursor;
      stage.setPointerCapture(event.pointerId);
    };
    stage.onpointermove = (event) => this.#point(event);
    stage.onpointerup = () => this.#endDrag();
    stage.onpointerleave = (event) => event.pointerType === "mouse" && this.moveCursor(undefined);
    stage.ondblclick = () => this.#setView(undefined);
    stage.onkeydown = (event) => this.#press(event);
    stage.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#zoomBy(Math.exp(clamp(event.deltaY, -30, 30) / 100));
    };
  }

  /** @param {Plot} plot @param {boolean} [grown] It is the same log with more samples. */
  show(plot, grown = false) {
    this.#plot = plot;
    if (!grown) this.#zoom = this.#cursor = undefined;
    this.#draw();
  }

  /** The view follows a cursor that leaves it. @param {number | undefined} at */
  moveCursor(at) {
    const painter = this.#painter;
    if (!painter) return;
    this.#cursor = at === undefined ? at : clamp(at, ...painter.plot.extent);
    const beyond = this.#cursor === undefined ? 0 : this.#cursor - clamp(this.#cursor, ...painter.view);
    if (beyond) this.#setView([painter.view[0] + beyond, painter.view[1] + beyond]);
    else this.#drawCursor(painter);
  }

  /** What is in view, under a heading. @param {string} title @param {string} caption @returns {Promise<Blob | null>} */
  async picture(title, caption) {
    if (!this.#painter) return null;
    const { width, height, margin, scale } = PICTURE;
    const canvas = h("canvas");
    const pen = blankPen(canvas, width, height, scale);
    pen.fillStyle = color("card");
    pen.fillRect(0, 0, width, height);
    const frame = { x: margin, y: 84, width: width - 2 * margin, height: height - 84 - margin };
    const painter = new Painter(pen, frame, this.#painter.plot, this.#painter.view).paint(this.#isShown);
    painter.text(title, painter.area.x, 34, { ink: "ink", font: "650 22px" });
    painter.text(caption, painter.area.x, 60, { font: "400 13px" });
    return new Promise((resolve) => canvas.toBlob(resolve));
  }

  #isShown = (/** @type {Quantity} */ quantity) => this.#chosen.get(quantity) ?? !quantity.optional;

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#stage;
    if (!this.#plot || width === 0) return;
    const pen = blankPen(this.#curves, width, height, devicePixelRatio);
    const painter = new Painter(pen, { x: 0, y: 0, width, height }, this.#plot, this.#zoom ?? this.#plot.home);
    this.#painter = painter.paint(this.#isShown);
    this.#drawCursor(painter);
  }

  /** @param {Painter} painter */
  #drawCursor({ plot, view, placed, area, x }) {
    const { clientWidth: width, clientHeight: height } = this.#stage;
    const pen = blankPen(this.#overlay, width, height, devicePixelRatio);
    const at = this.#cursor;
    this.#fillLegend(plot);
    if (at === undefined) return;
    const overlay = new Painter(pen, { x: 0, y: 0, width, height }, plot, view);
    if (this.#dragStart !== undefined) {
      pen.fillStyle = `${color("ink")}20`;
      pen.fillRect(x(this.#dragStart), area.y, x(at) - x(this.#dragStart), area.height);
    }
    overlay.rule(at, "ink");
    for (const { series, y, box } of placed) {
      const onCurve = y(valueAt(series, at) ?? NaN);
      const isInside = onCurve >= box.y && onCurve <= box.y + box.height + 1;
      if (isInside && !series.isTarget) overlay.dot(x(at), onCurve, 4.5, series.quantity.color);
    }
    pen.fillStyle = color("card");
    pen.fillRect(x(at) - 40, area.y + area.height + 6, 80, 18);
    pen.fillStyle = color("ink");
    pen.beginPath();
    pen.roundRect(x(at) - 27, area.y + area.height + 4, 54, 20, 10);
    pen.fill();
    overlay.text(this.#clock(at), x(at), area.y + area.height + 14.5, {
      align: "center",
      ink: "card",
      font: "600 11px",
    });
  }

  /** @param {number} at */
  #clock = (at) => (this.#plot?.inMinutes ? minutes(at) : `${fixed(at, 1)} s`);

  /** @param {Plot} plot */
  #fillLegend(plot) {
    const all = plot.panels.flatMap((panel) => panel.series);
    const reading = (/** @type {Series} */ series) => {
      const value = this.#cursor === undefined ? undefined : valueAt(series, this.#cursor);
      const text = value === undefined ? UNKNOWN : fixed(value, series.quantity.digits ?? 1);
      if (series.isTarget) return value === undefined ? "" : h("small", {}, `of ${text} `);
      if (plot.layers.length === 1) return `${text} `;
      const unit = h("small", {}, `${series.quantity.unit} `);
      return h("span", {}, h("small", {}, `${LAYER_NAMES[series.layer]} `), `${text} `, unit);
    };
    const chips = [...new Set(all.map((series) => series.quantity))].map((quantity) => {
      const isShown = this.#isShown(quantity);
      const click = () => {
        this.#chosen.set(quantity, !isShown);
        this.#draw();
      };
      return h(
        "button",
        { type: "button", class: quantity.color, "aria-pressed": String(isShown), "data-key": quantity.channel, click },
        h("span", { class: "name" }, `${quantity.label} `),
        h(
          "span",
          { class: "reading" },
          all.filter((series) => series.quantity === quantity).map(reading),
          plot.layers.length === 1 && h("small", {}, quantity.unit),
        ),
      );
    });
    fill(this.#legend, chips);
  }

  /** @param {Span | undefined} view */
  #setView(view) {
    this.#zoom = view;
    this.#draw();
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    if (!this.#painter) return;
    const { view, plot } = this.#painter;
    const [[from, to], [first, last]] = [view, plot.extent];
    const length = Math.min(last - first, Math.max(this.#shortestView(), (to - from) * factor));
    const pivot = this.#cursor ?? (from + to) / 2;
    const start = clamp(pivot - ((pivot - from) / (to - from)) * length, first, last - length);
    this.#setView([start, start + length]);
  }

  #shortestView = () => (this.#plot?.inMinutes ? 20 : 1);

  /** @param {PointerEvent} event */
  #point(event) {
    if (this.#painter) this.moveCursor(clamp(this.#painter.timeAt(event.offsetX), ...this.#painter.view));
  }

  #endDrag() {
    const [from, to] = [this.#dragStart ?? NaN, this.#cursor ?? NaN].sort((a, b) => a - b);
    this.#dragStart = undefined;
    if (to - from >= this.#shortestView()) this.#setView([from, to]);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [series] = this.#plot?.panels[0]?.series ?? [];
    if (!this.#painter || !series || event.ctrlKey || event.metaKey || event.altKey) return;
    const { view } = this.#painter;
    const step = (/** @type {number} */ direction) => {
      const { time, origin } = series;
      const from = time[indexAt(series, this.#cursor ?? view[0])];
      let index = indexAt(series, from - origin) + direction * (event.shiftKey ? 10 : 1);
      while (time[index] === from) index += direction;
      this.moveCursor(time[clamp(index, 0, time.length - 1)] - origin);
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      Home: () => this.moveCursor(-Infinity),
      End: () => this.moveCursor(Infinity),
      "+": () => this.#zoomBy(1 / 1.6),
      "=": () => this.#zoomBy(1 / 1.6),
      "-": () => this.#zoomBy(1.6),
      Escape: () => this.#setView(undefined),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
    const readings = [...this.#legend.querySelectorAll("[aria-pressed=true]")].map((chip) => chip.textContent);
    if (this.#cursor !== undefined) fill(this.#spoken, [this.#clock(this.#cursor), ...readings].join(", "));
  }
}
