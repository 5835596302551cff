// Checks what a component returned, and turns the contract's lists of named entries into objects.

/** @typedef {{ name: string, value: { tag: string, val: number | string | boolean } }} WitFigure */
/** @typedef {{ name: string, figures: WitFigure[], annotations: WitFigure[] }} WitGroup */
/** @typedef {{ name: string, values: Float32Array }} WitChannel */
/** @typedef {Omit<Finding, "evidence"> & { atS?: number, evidence: WitFigure[] }} WitFinding */
/** @typedef {{ timeS: Column, channels: WitChannel[], details: WitFigure[], warnings: string[] }} WitLog */
/** @typedef {{ groups: WitGroup[], phases?: WitGroup[][], findings: WitFinding[], channels: WitChannel[] }} WitReport */

/** @param {string} name @param {ArrayLike<number>} values */
function checkFinite(name, values) {
  for (let index = 0; index < values.length; index++) {
    if (!Number.isFinite(values[index])) throw new Error(`${name} is not a finite number`);
  }
}

/** @param {WitFigure[]} list */
function figures(list) {
  /** @type {Figures} */
  const named = {};
  for (const { name, value } of list) {
    if (typeof value.val === "number") checkFinite(name, [value.val]);
    named[name] = value.tag === "absent" ? null : value.val;
  }
  return named;
}

/** @param {WitChannel[]} list @param {number} samples */
function channels(list, samples) {
  for (const { name, values } of list) {
    if (values.length !== samples) throw new Error(`${name} has ${values.length} values for ${samples} samples`);
    checkFinite(name, values);
  }
  return Object.fromEntries(list.map(({ name, values }) => [name, values]));
}

/** @param {WitLog} log */
export function plainLog({ timeS, channels: list, details, warnings }) {
  checkFinite("time-s", timeS);
  if (timeS.some((time, index) => time < timeS[index - 1])) throw new Error("time-s runs backwards");
  return { time: timeS, channels: channels(list, timeS.length), details: figures(details), warnings };
}

/** @param {WitReport} report @param {number} samples */
export function plainReport({ groups, phases = [], findings, channels: list }, samples) {
  /** @type {Log["reasons"]} */
  const reasons = {};
  for (const group of groups) {
    for (const { name, value } of group.figures) {
      if (value.tag === "absent") reasons[`${group.name}.${name}`] = String(value.val);
    }
  }
  return {
    reasons,
    groups: Object.fromEntries(groups.map((group) => [group.name, figures(group.figures)])),
    annotations: Object.fromEntries(groups.map((group) => [group.name, figures(group.annotations)])),
    phases: phases.map((phase) => figures(phase.find((group) => group.name === "phase")?.figures ?? [])),
    findings: findings.map(({ atS, evidence, ...finding }) => {
      checkFinite(finding.name, [atS ?? 0]);
      return { ...finding, at: atS, evidence: figures(evidence) };
    }),
    channels: channels(list, samples),
  };
}
