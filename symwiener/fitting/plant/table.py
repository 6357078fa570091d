"""The plant's part of the summary."""

from collections import Counter
from typing import TYPE_CHECKING

from symwiener.display import Table
from symwiener.fitting.plant.characteristics import Characteristic
from symwiener.fitting.plant.local import LocalModel

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_MODE_ROWS = 6  # for each input


def plant_tables(fit: "Fit") -> list[Table]:
    """None for a model with no input."""
    if not (found := fit.characteristics):
        return []
    is_several, shown, modes = len(fit.model.paths) > 1, [], Counter[str]()
    for one in found:
        is_mode = one.name not in ("gain", "ramp rate", "dead time")
        modes[one.input] += is_mode
        # A damping stays with its frequency.
        if not is_mode or modes[one.input] <= _MODE_ROWS + (one.name == "damping"):
            shown.append(one)
    rows = [[one.input] * is_several + _row(one) for one in shown]
    headings = ["input"] * is_several + ["quantity", "estimate", "95% from", "to", "unit"]
    notes = _notes(fit, shown)
    if len(shown) < len(found):
        notes.append("The faster poles are in fit.characteristics.")
    return [Table("The plant", headings, rows, notes)]


def _row(one: Characteristic) -> list[str | float]:
    name = one.name + f" (×{one.repeats})" * (one.repeats > 1)
    unit = "samples" if one.unit == "sample" else one.unit
    if one.is_fixed:  # a gain of zero is the doing of a flat sensor, which has its own note
        return [name + " (fixed)" * bool(one.estimate), one.estimate, "", "", unit]
    return [name, one.estimate, one.low, one.high, unit]


def _notes(fit: "Fit", shown: list[Characteristic]) -> list[str]:
    local = LocalModel.of(fit)
    inputs = zip(fit.model.inputs or ("u",), local.inputs, strict=True)
    point = ", ".join(f"{name}={value:.4g}" for name, value in (*inputs, ("y", local.output)))
    curves = "sensor and the actuator" if "an actuator" in fit.model.extensions else "sensor"
    notes = [f"Gains are in the data's units, with the slope of the {curves} at {point}."]
    if not local.slopes(fit.theta).all():
        notes.append("A slope is zero there. For another point, use fit.linearize(u0).")
    if local.is_flat.any():
        notes.append("Behind an actuator that is flat there, the gain is from its output h(u).")
    if any(one.is_fixed and one.estimate for one in shown):
        notes.append("What is marked as fixed is set by the model, and was not estimated.")
    if not fit.model.is_continuous and any(one.name == "dead time" for one in shown):
        notes.append(
            "A dead time in q is a whole number of samples. To estimate one that may lie between "
            "them, write the dynamics in s, with exp(-L*s)."
        )
    if any(one.name == "damping" and one.estimate >= 1 for one in shown):
        notes.append("A damping of 1 or more stands for two real poles that may be equal.")
    return notes
