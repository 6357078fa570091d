"""The one result type of every method."""

import json
import math
from collections.abc import Callable, Sized
from dataclasses import dataclass
from functools import partial
from os import PathLike
from statistics import NormalDist
from typing import Any

import numpy as np

from symwiener.display import Report, Table
from symwiener.errors import SymwienerError
from symwiener.extras import require
from symwiener.files.atomic import write_text
from symwiener.fitting import storage
from symwiener.fitting.diagnosis import Agreement, Diagnosis, Training
from symwiener.fitting.summary import fit_tables
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system import prediction
from symwiener.system.compiled import system_of
from symwiener.system.record import Record, is_experiment_list, signals
from symwiener.system.response import response

WARM_UP = 10  # held-out outputs that set the state, and more behind a long delay


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Report):
    """Estimates, their uncertainty, and the model that they complete."""

    model: Wiener
    method: str
    params: dict[str, float]
    cov: Array  # in the order of `params`
    converged: bool
    n: int  # measured outputs
    missing: int
    bounds: dict[str, tuple[float, float]]  # as the user gave them
    faults: tuple[str, ...]  # why some or all of the estimates cannot be trusted
    notes: tuple[str, ...]
    evidence: Training | Diagnosis  # the data, or what a saved fit remembers of them
    held_out: Agreement | None = None
    candidates: tuple[storage.Candidate, ...] = ()

    @property
    def stderr(self) -> dict[str, float]:
        """Infinite for what is not identifiable, and NaN if the fit did not converge."""
        return dict(zip(self.params, np.sqrt(self.cov.diagonal()).tolist(), strict=True))

    @property
    def diagnosis(self) -> Diagnosis:
        return self.evidence.diagnosis if isinstance(self.evidence, Training) else self.evidence

    @property
    def training(self) -> Training:
        if not isinstance(self.evidence, Training):
            raise SymwienerError("A saved fit holds no data. Use y - fit.predict(u), or fit again.")
        return self.evidence

    @property
    def residuals(self) -> Any:
        """y less its conditional mean, NaN where y is missing: a list for several experiments."""
        residuals = self.training.residuals
        return residuals[0] if len(residuals) == 1 else residuals

    def conf_int(self, level: float = 0.95) -> dict[str, tuple[float, float]]:
        z, system = NormalDist().inv_cdf((1 + _level(level)) / 2), system_of(self.model)
        intervals = {}
        for index, (name, error) in enumerate(self.stderr.items()):
            value = self.params[name]
            low = value - z * error
            if index in system.deviations and value < 4 * z * error:
                # Near zero it is σ² whose estimate is normal.
                low = math.sqrt(max(value * (value - 2 * z * error), 0)) if value else 0.0
            least, most = self.bounds.get(name, (-math.inf, math.inf))
            least = max(least, 0.0) if index in system.nonnegative else least
            intervals[name] = max(low, least), min(value + z * error, most)
        return intervals

    def predict(self, u: Any, y0: Any = None) -> Any:
        """The conditional mean of y: from rest, or from the state that best explains `y0`."""
        mean = partial(prediction.conditional_mean, system_of(self.model), self.theta)
        return self._on_input(u, y0, lambda drive: mean(drive.m))

    def predict_interval(self, u: Any, level: float = 0.95, y0: Any = None) -> Any:
        """The lower and upper quantiles of y under the fitted model's own, skewed law."""
        _level(level)
        interval = partial(prediction.doubtful_interval, system_of(self.model), self.theta)
        return self._on_input(u, y0, partial(interval, level=level))

    def validate(self, u: Any, y: Any) -> Agreement:
        """The fit on other data. The first outputs set the state, and are not scored."""
        experiments, system = Record.of(u, y).experiments, system_of(self.model)
        first = WARM_UP + max(system.memory - max(system.order, WARM_UP // 2), 0)
        measured = np.concatenate([y[first:] for _, y in experiments])
        predicted = np.concatenate([self.predict(u, y[:first])[first:] for u, y in experiments])
        if not (kept := ~np.isnan(measured)).any():
            raise SymwienerError(
                f"Held-out data need more than the {first} samples that set the state."
            )
        return Agreement.of((measured - predicted)[kept], measured[kept])

    def to_scipy(self, dt: float | bool = True) -> Any:
        """The fitted dynamics as a `scipy.signal.dlti`."""
        from scipy.signal import dlti

        return dlti(*self._polynomials(), dt=dt)

    def to_control(self, dt: float | bool = True) -> Any:
        """The fitted dynamics as a python-control `TransferFunction`."""
        return require("control", extra="control").tf(*self._polynomials(), dt)

    def plot(self, axes: Any = None) -> Any:
        """The output and its band, the sensor, the frequency response and the residuals."""
        from symwiener.fitting.figure import draw_fit

        return draw_fit(self, axes)

    def tables(self) -> list[Table]:
        return fit_tables(self)

    def to_dict(self) -> dict[str, Any]:
        fields = "model method params stderr cov converged n missing bounds faults notes diagnosis"
        content = {name: getattr(self, name) for name in f"{fields} held_out candidates".split()}
        return storage.json_ready({"format": storage.FORMAT, "version": storage.VERSION} | content)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fit, without its data, as JSON that `load` reads back."""
        write_text(path, json.dumps(self.to_dict(), indent=2) + "\n")

    @property
    def theta(self) -> Array:
        return np.array(list(self.params.values()))

    def _polynomials(self) -> tuple[Array, Array]:
        """In falling powers of q."""
        parts = system_of(self.model).transfer(self.theta)[:2]
        numerator, denominator = (np.pad(p, (0, max(map(len, parts)) - len(p))) for p in parts)
        return np.trim_zeros(numerator, "f"), denominator

    def _on_input(self, u: Any, y0: Any, evaluate: Callable[..., Any]) -> Any:
        system, inputs = system_of(self.model), signals(u, "u")
        with np.errstate(all="ignore"):
            if y0 is None or (isinstance(y0, Sized) and not len(y0)):
                drives = [
                    prediction.Drive(response(system, self.theta, one), np.zeros(0))
                    for one in inputs
                ]
            else:
                firsts = signals([y0] if np.isscalar(y0) else y0, "y0", missing=True)
                if len(firsts) != len(inputs):
                    raise SymwienerError("Give one y0 for each experiment in u.")
                drives = [
                    prediction.signal_after(system, self.theta, *pair, self.diagnosis.operating)
                    for pair in zip(inputs, firsts, strict=True)
                ]
            results = [evaluate(drive) for drive in drives]
        return results if is_experiment_list(u) else results[0]


def load(path: str | PathLike[str]) -> Fit:
    """Read a fit that `Fit.save` wrote."""
    return Fit(**storage.read_fields(path))


def _level(level: float) -> float:
    if not isinstance(level, int | float) or not 0 < level < 1:
        raise SymwienerError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}.")
    return level
