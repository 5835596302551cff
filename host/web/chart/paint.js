// Draws a plot on a canvas. Every curve is named where it runs, so that colour is never the only cue.

import { minutes, shortened } from "../format.js";
import { axisRange, clamp, indexAt, isGap, timeTicks, valueAt } from "./scale.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ series: Series, y: (value: number) => number, box: Box }} Placed */

export const LAYER_NAMES = "ABCDEF";
const LAYER_DASHES = [[], [8, 5], [1, 4], [12, 4, 1, 4], [4, 8], [18, 6]];
const TARGET_DASH = [4, 5];
const MARGIN = { top: 26, bottom: 24, side: 36, between: 20 };

/** @param {string} name */
export const color = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export class Painter {
  /** @type {Placed[]} */
  placed = [];
  /** Where text already stands. @type {Box[]} */
  #taken = [];

  /** @param {CanvasRenderingContext2D} pen @param {Box} frame @param {Plot} plot @param {Span} view */
  constructor(pen, frame, plot, view) {
    this.pen = pen;
    this.plot = plot;
    this.view = view;
    this.area = {
      x: frame.x + MARGIN.side,
      y: frame.y + MARGIN.top,
      width: frame.width - 2 * MARGIN.side,
      height: frame.height - MARGIN.top - MARGIN.bottom,
    };
  }

  /** @param {number} at */
  x = (at) => this.area.x + ((at - this.view[0]) / (this.view[1] - this.view[0])) * this.area.width;
  /** @param {number} x */
  timeAt = (x) => this.view[0] + ((x - this.area.x) / this.area.width) * (this.view[1] - this.view[0]);
  /** @param {number} at */
  shows = (at) => at >= this.view[0] && at <= this.view[1];

  /** @param {(quantity: Quantity) => boolean} isShown */
  paint(isShown) {
    const { area, plot } = this;
    const panels = plot.panels
      .map((panel) => ({ ...panel, series: panel.series.filter((series) => isShown(series.quantity)) }))
      .filter((panel) => panel.series.length > 0);
    const unit = (area.height - MARGIN.between * (panels.length - 1)) / panels.reduce((sum, one) => sum + one.share, 0);
    this.#bands();
    let y = area.y;
    for (const panel of panels) {
      this.#axes(panel, { ...area, y, height: panel.share * unit });
      y += panel.share * unit + MARGIN.between;
    }
    for (const at of timeTicks(this.view, area.width / 64)) {
      const text = plot.inMinutes ? minutes(at) : `${at} s`;
      this.text(text, this.x(at), area.y + area.height + 15, { align: "center" });
    }
    for (const placed of this.placed.toReversed()) this.#curve(placed);
    for (const pin of plot.pins) this.#pin(pin);
    for (const mark of plot.marks) this.#mark(mark);
    for (const placed of this.placed) if (!placed.series.isTarget) this.#name(placed);
    return this;
  }

  /** @param {string} text @param {number} x @param {number} y */
  text(text, x, y, { align = "left", ink = "muted", font = "500 11px", halo = false } = {}) {
    const { pen } = this;
    Object.assign(pen, { font: `${font} ${color("font")}`, textAlign: align, textBaseline: "middle" });
    if (halo) {
      Object.assign(pen, { strokeStyle: color("card"), lineWidth: 3.5, lineJoin: "round" });
      pen.strokeText(text, x, y);
    }
    pen.fillStyle = color(ink);
    pen.fillText(text, x, y);
  }

  /** @param {number} x @param {number} y @param {number} radius @param {string} ink */
  dot(x, y, radius, ink) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: color(ink), strokeStyle: color("card"), lineWidth: 2 });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  /** @param {number} at @param {string} ink @param {number[]} [dash] */
  rule(at, ink, dash = []) {
    const { pen, area } = this;
    Object.assign(pen, { strokeStyle: color(ink), lineWidth: 1 });
    pen.setLineDash(dash);
    pen.stroke(new Path2D(`M${Math.round(this.x(at)) + 0.5} ${area.y}v${area.height}`));
    pen.setLineDash([]);
  }

  /** @param {string} text */
  #width(text) {
    this.pen.font = `600 11px ${color("font")}`;
    return this.pen.measureText(text).width;
  }

  #bands() {
    const { pen, area, view } = this;
    this.plot.bands.forEach(({ span, label }, index) => {
      const [left, right] = span.map((at) => this.x(clamp(at, ...view)));
      if (right - left < 2) return;
      pen.fillStyle = color(index % 2 ? "band-strong" : "band");
      pen.beginPath();
      pen.roundRect(left + 0.5, area.y - MARGIN.top, right - left - 1, area.height + MARGIN.top, [6, 6, 0, 0]);
      pen.fill();
      let text = label.slice(0, 40);
      while (text.length > 2 && this.#width(text) > right - left - 10) text = `${text.slice(0, -2)}…`;
      if (text.length > 2 || text === label) this.text(text, left + 6, area.y - 13, { font: "600 11px" });
    });
  }

  /** @param {Panel} panel @param {Box} box */
  #axes({ series, floating }, box) {
    const divisions = clamp(Math.round(box.height / 56), box.height < 50 ? 1 : 2, 6);
    const lines = Array.from({ length: divisions + 1 }, (_, line) => box.y + box.height * (1 - line / divisions));
    this.pen.fillStyle = color("grid");
    for (const y of lines) this.pen.fillRect(box.x, Math.round(y), box.width, 1);
    for (const right of [false, true]) {
      const own = series.filter((one) => Boolean(one.quantity.right) === right);
      if (own.length === 0) continue;
      const [low, high] = axisRange(own, this.view, divisions, floating && !right);
      const y = (/** @type {number} */ value) => box.y + box.height * (1 - (value - low) / (high - low));
      this.placed.push(...own.map((series) => ({ series, y, box })));
      const style = right ? { ink: own[0].quantity.color } : { align: "right" };
      lines.forEach((y, line) => {
        const value = Number((low + ((high - low) * line) / divisions).toPrecision(4));
        this.text(String(value), right ? box.x + box.width + 6 : box.x - 6, y, style);
      });
    }
  }

  /** @param {Placed} placed */
  #curve({ series, y, box }) {
    const { pen, view } = this;
    const { quantity, time, origin, values, isTarget, layer } = series;
    const [first, last] = [indexAt(series, view[0]), Math.min(indexAt(series, view[1]) + 1, time.length - 1)];
    const line = new Path2D();
    for (let index = first; index <= last; index++) {
      if (isGap(series, index)) continue;
      const begins = index === first || isGap(series, index - 1);
      line[begins ? "moveTo" : "lineTo"](this.x(time[index] - origin), y(values[index]));
    }
    const ink = color(quantity.color);
    pen.save();
    pen.clip(new Path2D(`M${box.x} ${box.y - 2}h${box.width}v${box.height + 4}H${box.x}z`));
    if (quantity.filled && !isTarget && layer === 0) {
      const under = new Path2D(line);
      for (const index of [last, first]) under.lineTo(this.x(time[index] - origin), box.y + box.height);
      const fade = pen.createLinearGradient(0, box.y, 0, box.y + box.height);
      fade.addColorStop(0, `${ink}2a`);
      fade.addColorStop(1, `${ink}04`);
      pen.fillStyle = fade;
      pen.fill(under);
    }
    const lineWidth = isTarget || quantity.thin ? 1.3 : layer > 0 ? 1.7 : 2.3;
    Object.assign(pen, { strokeStyle: ink, lineWidth, lineJoin: "round", lineCap: "round" });
    pen.globalAlpha = isTarget || layer > 0 ? 0.75 : 1;
    pen.setLineDash(isTarget ? TARGET_DASH : LAYER_DASHES[layer]);
    pen.stroke(line);
    pen.restore();
  }

  /** Takes the box unless text stands there. @param {Box} box */
  #claim(box) {
    const overlaps = (/** @type {Box} */ other) =>
      box.x < other.x + other.width &&
      other.x < box.x + box.width &&
      box.y < other.y + other.height &&
      other.y < box.y + box.height;
    return !this.#taken.some(overlaps) && this.#taken.push(box) > 0;
  }

  /** @param {Plot["pins"][number]} pin */
  #pin({ at, label, channel }) {
    const placed = this.placed.find(({ series }) => series.quantity.channel === channel) ?? this.placed[0];
    if (!placed || !this.shows(at)) return;
    const { series, y, box } = placed;
    const [x, onCurve] = [this.x(at), clamp(y(series.values[indexAt(series, at)]), box.y, box.y + box.height)];
    const offsets = (onCurve - box.y < 36 ? [24, 46, 68] : [-24, 24, -46]).map((offset) => onCurve + offset);
    const head = offsets.find((y) => this.#claim({ x: x - 11, y: y - 11, width: 22, height: 22 })) ?? offsets[0];
    this.pen.fillStyle = color("ink");
    this.pen.fillRect(x - 0.75, head, 1.5, onCurve - head);
    this.dot(x, onCurve, 4, "ink");
    this.dot(x, head, 11, "ink");
    this.text(label, x, head + 0.5, { align: "center", ink: "card", font: "700 12px" });
  }

  /** @param {Plot["marks"][number]} mark */
  #mark({ at, label }) {
    if (!this.shows(at)) return;
    const { area } = this;
    this.rule(at, "muted", [2, 4]);
    const width = this.#width(label);
    const x = this.x(at) + width + 6 > area.x + area.width ? this.x(at) - width - 5 : this.x(at) + 5;
    const y = [4, 19, 34].map((down) => area.y + down).find((y) => this.#claim({ x, y, width: width + 4, height: 14 }));
    if (y) this.text(label, x, y + 7, { ink: "ink", halo: true });
  }

  /** Puts the name beside the curve, where the other curves are furthest away. @param {Placed} placed */
  #name({ series, y, box }) {
    const { label, unit, color: ink } = series.quantity;
    const layer = this.plot.layers.length > 1 ? LAYER_NAMES[series.layer] : "";
    const name = label + (unit && box.width > 420 ? `, ${unit}` : "");
    // An overlaid log is named on its first curve, and lettered on the rest.
    const isFirst = this.placed.find((other) => other.series.layer === series.layer)?.series === series;
    const log = isFirst ? `: ${shortened(this.plot.layers[series.layer], box.width > 420 ? 28 : 14)}` : "";
    const text = series.layer > 0 ? layer + log : [layer, name].filter(Boolean).join(": ");
    const width = this.#width(text);
    const others = this.placed.filter((other) => other.box === box && other.series !== series);
    const spots = [];
    for (let x = box.x + 4; x + width < box.x + box.width; x += 12) {
      const times = [0, 0.25, 0.5, 0.75, 1].map((share) => this.timeAt(x + width * share));
      const own = times.map((at) => y(valueAt(series, at) ?? NaN));
      const [top, bottom] = [Math.min(...own), Math.max(...own)];
      const near = others.flatMap((other) => times.map((at) => other.y(valueAt(other.series, at) ?? -Infinity)));
      for (const middle of [top - 11, bottom + 12]) {
        if (!(middle > box.y - 8 && middle < box.y + box.height - 6)) continue;
        const room = Math.min(26, ...near.map((y) => Math.abs(y - middle)));
        const offCentre = Math.abs(x + width / 2 - box.x - box.width * 0.6) / box.width;
        spots.push({ x, middle, score: room - (bottom - top) * 0.4 - offCentre * 8 });
      }
    }
    spots.sort((a, b) => b.score - a.score);
    // A curve that is shorter than its name is named at its end.
    const x = clamp(this.x(Number(series.time.at(-1)) - series.origin) + 6, box.x, box.x + box.width - width);
    const level = clamp(y(Number(series.values.at(-1))), box.y + 8, box.y + box.height - 8);
    if (series.layer === 0) spots.push(...[0, -16, 16].map((down) => ({ x, middle: level + down, score: 0 })));
    const spot = spots.find(({ x, middle }) => this.#claim({ x, y: middle - 8, width: width + 6, height: 16 }));
    if (spot) this.text(text, spot.x, spot.middle, { ink, font: "600 11px", halo: true });
  }
}
