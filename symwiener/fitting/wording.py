"""A model's structure in one line."""

from symwiener.model.paths import U
from symwiener.model.text import to_text
from symwiener.model.wiener import Wiener
from symwiener.system.compiled import system_of
from symwiener.system.dynamics.discrete import DiscretePath

_LONGEST = 36  # characters of a sensor or an actuator


def describe(model: Wiener) -> str:
    """As in: delay 3, 1 tap, 2 poles; sat(x, lo, hi); v."""
    parts = []
    for path, compiled in zip(model.paths, system_of(model).dynamics.paths, strict=True):
        delay = compiled.lags[0] if isinstance(compiled, DiscretePath) else 0
        words = [
            *[_cut(to_text(path.actuator))] * (path.actuator != U),
            *[f"delay {delay}"] * bool(delay),
            *["dead time"] * (compiled.delay != 0),
            _counted(len(compiled.taps), "tap"),
            *[_counted(compiled.order, "pole")] * bool(compiled.order),
            *["integrator"] * compiled.integrators,
        ]
        parts.append((f"{path.name}: " if len(model.paths) > 1 else "") + ", ".join(words))
    laws = {"v": model.v, "e": model.e}
    noises = [f"coloured {key}" for key, law in laws.items() if law.is_filtered]
    noises = noises or ["v"] * (model.v.var != 0)
    return "; ".join([*parts, _cut(to_text(model.sensor)), *noises])


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."
