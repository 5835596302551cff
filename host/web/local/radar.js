// The taste radar. Its sliders hold the values; the picture can be clicked too.

import { fill, h, svg } from "../dom.js";
import { heading, UNKNOWN } from "../format.js";

const AXES = ["acidity", "sweetness", "bitterness", "body", "aroma", "finish", "overall"];
const LEVELS = [1, 2, 3, 4, 5];
const STEP = 17;

/** @param {number} axis @param {number} level */
function spot(axis, level) {
  const angle = (axis / AXES.length) * 2 * Math.PI;
  return [Math.sin(angle) * level * STEP, -Math.cos(angle) * level * STEP];
}

/** @param {(axis: number) => number} levelOf */
const outline = (levelOf) => AXES.map((_, axis) => spot(axis, levelOf(axis))).join(" ");

/** @param {Record<string, number | undefined>} stored */
export function radar(stored) {
  const shape = svg("polygon", { class: "shape" });
  const outputs = AXES.map(() => h("span"));
  // 0 is no opinion. A level that was saved can be changed, but not taken back.
  const sliders = AXES.map((name) =>
    h("input", { type: "range", min: 0, max: 5, value: stored[name] ?? 0, input: update }),
  );

  function update() {
    sliders.forEach((slider, axis) => {
      if (stored[AXES[axis]] && slider.valueAsNumber === 0) slider.valueAsNumber = 1;
      fill(outputs[axis], String(slider.valueAsNumber || UNKNOWN));
    });
    shape.setAttribute(
      "points",
      outline((axis) => sliders[axis].valueAsNumber),
    );
  }

  const targets = AXES.flatMap((_, axis) =>
    LEVELS.map((level) => {
      const [cx, cy] = spot(axis, level);
      const click = () => {
        sliders[axis].valueAsNumber = level;
        update();
      };
      return svg("circle", { cx, cy, r: 2, click });
    }),
  );
  const labels = AXES.map((name, axis) => {
    const [x, y] = spot(axis, 6.2);
    return svg("text", { x: x * 1.15, y }, heading(name));
  });
  const rings = LEVELS.map((level) => svg("polygon", { points: outline(() => level) }));
  const rows = AXES.map((name, axis) => h("label", {}, heading(name), sliders[axis], outputs[axis]));
  update();
  return {
    element: h(
      "div",
      { class: "radar" },
      svg("svg", { viewBox: "-152 -118 304 228", "aria-hidden": "true" }, rings, shape, targets, labels),
      h("div", {}, rows),
    ),
    /** The axes that have a level. */
    taste: () =>
      Object.fromEntries(AXES.map((name, axis) => [name, sliders[axis].valueAsNumber]).filter(([, level]) => level)),
  };
}
