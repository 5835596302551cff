// The figures that stand for a log, in its tiles, its table row and the exported table.

/** @typedef {{ name: string, label: string, unit: string, digits?: number, group: string }} Fact */

/** @type {Record<Kind, Fact[]>} */
export const FACTS = {
  shot: [
    { name: "duration_s", label: "Duration", unit: "s" },
    { name: "first_drip_s", label: "First drip", unit: "s" },
    { name: "pump_off_s", label: "Pump off", unit: "s" },
    { name: "final_weight_g", label: "In the cup", unit: "g" },
    { name: "peak_pressure_bar", label: "Peak pressure", unit: "bar" },
    { name: "max_pressure_overshoot_bar", label: "Overshoot", unit: "bar" },
    { name: "samples", label: "Samples", unit: "", digits: 0 },
  ].map((fact) => ({ ...fact, group: "facts" })),
  roast: [
    { name: "total_s", label: "Roast time", unit: "min" },
    { name: "development_s", label: "Development", unit: "min" },
    { name: "development_percent", label: "Dev. ratio", unit: "%" },
    { name: "charge_c", label: "Charge", unit: "°C", digits: 0 },
    { name: "first_crack_c", label: "First crack", unit: "°C", digits: 0 },
    { name: "drop_c", label: "Drop", unit: "°C", digits: 0 },
    { name: "weight_loss_percent", label: "Weight loss", unit: "%" },
  ].map((fact) => ({ ...fact, group: "roast" })),
};

/** @param {Log} log @param {Fact} fact */
export const factOf = (log, { group, name }) => log.groups[group]?.[name] ?? null;

/** What a run is if it is no coffee, such as `backflush`. @param {Log} log */
export function otherKindOf({ groups }) {
  const kind = groups.run?.kind;
  return kind && kind !== "coffee" && kind !== "unknown" ? kind : undefined;
}

/** @param {Log} log */
export const titleOf = ({ details }) => String(details.profile_name || details.title || details.beans || "");
