"""A diagnostics component in Python: the built-in report, with a second opinion on channeling.

It looks for water suddenly passing the puck more easily. docs/components.md shows how to build it.
"""

from wit_world import exports
from wit_world.exports.about import Identity
from wit_world.imports import shot_diagnostics as built_in
from wit_world.imports.figures import Figure, Finding, Severity, Value_Number
from wit_world.imports.shots import Report, Shot

WINDOW_SAMPLES = 6
LEAST_PRESSURE_BAR = 4.0
LEAST_FLOW_ML_S = 0.3
LEAST_GAIN = 1.3


class About(exports.About):
    def describe(self) -> Identity:
        return Identity("python-detector", "1.0.0", "Adds a second opinion on channeling")


class ShotDiagnostics(exports.ShotDiagnostics):
    def diagnose(self, shot: Shot) -> Report:
        report = built_in.diagnose(shot)
        print(f"looked at {len(shot.time_s)} samples", flush=True)
        if jump := find_conductance_jump(shot):
            report.findings.append(jump)
        return report


def find_conductance_jump(shot: Shot) -> Finding | None:
    channels = {channel.name: channel.values for channel in shot.channels}
    samples = list(zip(shot.time_s, channels.get("pressure_bar", []), channels.get("puck_flow_ml_s", [])))
    for (at_s, pressure, flow), (_, later_pressure, later_flow) in zip(samples, samples[WINDOW_SAMPLES:]):
        if not (pressure > later_pressure >= LEAST_PRESSURE_BAR and flow >= LEAST_FLOW_ML_S):
            continue
        gain = (later_flow / later_pressure) / (flow / pressure)
        if gain >= LEAST_GAIN:
            percent = round((gain - 1) * 100)
            evidence = [Figure("conductance_gain_pct", Value_Number(float(percent)))]
            message = f"The puck suddenly let water through {percent}% more easily."
            return Finding("conductance_jump", Severity.INFO, at_s, message, evidence)
    return None
