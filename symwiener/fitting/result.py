"""The one result type of every method."""

import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from statistics import NormalDist
from typing import Any

import numpy as np

from symwiener.display import Report, Table
from symwiener.errors import SymwienerError
from symwiener.files.sampling import is_same_step
from symwiener.fitting import linear_systems, storage
from symwiener.fitting.checks.diagnosis import Agreement, Diagnosis
from symwiener.fitting.checks.held_out import Validation, validate
from symwiener.fitting.checks.training import Training
from symwiener.fitting.intervals.profile import Profiler
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.linear_systems import PADE
from symwiener.fitting.plant.characteristics import Characteristic, characteristics
from symwiener.fitting.prediction import Prediction
from symwiener.fitting.summary import fit_tables
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system.compiled import System, system_of
from symwiener.system.inputs import Clock
from symwiener.system.record import Record
from symwiener.system.simulation import MAX_SAMPLES, count
from symwiener.system.tracking import HiddenSignal


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Report):
    """Estimates, their uncertainty, and the model that they complete."""

    model: Wiener
    method: str
    params: dict[str, float]
    spread: Profiler | Uncertainty  # the way to it, or what a saved fit remembers
    converged: bool
    n: int  # measured outputs
    missing: int
    initial: str  # the state before the record: "steady", "rest" or "unknown"
    dt: float | None  # in seconds, if the steps were known and even
    bounds: dict[str, tuple[float, float]]  # as the user gave them
    faults: tuple[str, ...]  # why some or all of the estimates cannot be trusted
    notes: tuple[str, ...]
    evidence: Training | Diagnosis  # the data, or what a saved fit remembers of them
    held_out: Agreement | None = None
    candidates: tuple[storage.Candidate, ...] = ()
    held_out_record: Record | None = None  # for the figure, and never saved

    def __getstate__(self) -> dict[str, Any]:
        """A criterion holds compiled functions, which do not pickle."""
        return vars(self) | {"spread": self.uncertainty}

    @property
    def uncertainty(self) -> Uncertainty:
        return self.spread.uncertainty if isinstance(self.spread, Profiler) else self.spread

    @property
    def cov(self) -> Array:
        """In the order of `params`."""
        return self.uncertainty.cov

    @property
    def stderr(self) -> dict[str, float]:
        """Infinite where an interval is open, and NaN if the fit did not converge."""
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
        """y less its conditional mean, NaN where y is missing: a list for several experiments.

        For `ml` under coloured noise that mean is the one-step forecast.
        """
        residuals = self.training.problem.record.split(self.training.residuals)
        return residuals[0] if len(residuals) == 1 else residuals

    def conf_int(self, level: float = 0.95) -> dict[str, tuple[float, float]]:
        z, system = NormalDist().inv_cdf((1 + _level(level)) / 2), self.system
        intervals = {}
        for index, (name, value) in enumerate(self.params.items()):
            low, high = self.uncertainty.interval(index, value, z)
            least, most = self.bounds.get(name, (-math.inf, math.inf))
            least = max(least, 0.0) if index in system.nonnegative else least
            intervals[name] = max(low, least), min(high, most)
        return intervals

    def predict(
        self,
        u: Any,
        y0: Any = None,
        *,
        y: Any = None,
        horizon: int = 1,
        dt: Any = None,
        t: Any = None,
    ) -> Any:
        """The conditional mean of y: from rest, or from the state that best explains `y0`.

        With the measured `y`, each output is forecast from those at least `horizon` samples older.
        The step is that of the fit, unless `dt` or the time stamps `t` say otherwise.
        """
        horizon = _horizon(horizon, y)
        return Prediction.of(self, u, y0, y, dt, t).mean(horizon)

    def predict_interval(
        self,
        u: Any,
        level: float = 0.95,
        y0: Any = None,
        *,
        y: Any = None,
        horizon: int = 1,
        dt: Any = None,
        t: Any = None,
    ) -> Any:
        """The lower and upper quantiles of y under the fitted model's own, skewed law."""
        level, horizon = _level(level), _horizon(horizon, y)
        return Prediction.of(self, u, y0, y, dt, t).interval(level, horizon)

    def filter(
        self, u: Any, y: Any, y0: Any = None, *, dt: Any = None, t: Any = None
    ) -> HiddenSignal:
        """The `mean` and `std` of the sensor's input z(t), given the outputs up to t."""
        return Prediction.of(self, u, y0, _outputs(y), dt, t).hidden(smooth=False)

    def smooth(
        self, u: Any, y: Any, y0: Any = None, *, dt: Any = None, t: Any = None
    ) -> HiddenSignal:
        """The `mean` and `std` of the sensor's input z(t), given all the outputs."""
        return Prediction.of(self, u, y0, _outputs(y), dt, t).hidden(smooth=True)

    def validate(self, u: Any, y: Any, *, dt: Any = None, t: Any = None) -> Agreement:
        """The fit on other data. The first outputs set the state, and are not scored."""
        dt = self.dt if dt is None and t is None else dt
        return self._validation(Record.of(u, y, self.model, dt, t)).agreement

    def validated(self, record: Record) -> "Fit":
        """The fit with its score on held-out data, and a fault if it fails on them."""
        found = self._validation(record)
        faults = (*self.faults, *found.faults(self.evidence.training))
        evidence = replace(self.training, held_out=(found.check,))
        scored = replace(self, held_out=found.agreement, held_out_record=record)
        return replace(scored, faults=faults, evidence=evidence)

    @cached_property
    def characteristics(self) -> tuple[Characteristic, ...]:
        """Each input's gain in the data's units, modes and dead time, with 95% intervals."""
        return characteristics(self)

    def linearize(
        self, u0: Any = None, *, level: Any = None, dt: Any = None, pade: int = PADE
    ) -> Any:
        """The local linear model from u to the mean of y, as a python-control system.

        `u0` is the steady input, a dict by name for several, and by default the operating point.
        Behind an integrator m is at `level`, by default its mean over the record. A model in s
        gets Padé's approximation of order `pade` for a dead time, or with `dt` is sampled exactly.
        """
        return linear_systems.linearize(self, u0, level, dt, pade)

    def to_scipy(self, dt: Any = None, *, pade: int = PADE) -> Any:
        """G alone, as a `scipy.signal` system. The options are those of `linearize`."""
        return linear_systems.to_scipy(self, dt, pade)

    def to_control(self, dt: Any = None, *, pade: int = PADE) -> Any:
        """G alone, as a python-control system. The options are those of `linearize`."""
        return linear_systems.to_control(self, dt, pade)

    def plot(self, axes: Any = None) -> Any:
        """Draw the fit, and return the axes of the output, sensor, response and residuals.

        `axes` may be four of your own for those, or a dict of them by the names of any panels.
        """
        from symwiener.fitting.figure import draw_fit

        return draw_fit(self, axes)

    def tables(self) -> list[Table]:
        return fit_tables(self)

    def to_dict(self) -> dict[str, Any]:
        fields = "model method params stderr cov converged n missing initial dt bounds faults notes"
        names = f"{fields} diagnosis held_out candidates".split()
        profiles = {list(self.params)[k]: one for k, one in self.uncertainty.profiles.items()}
        content = {name: getattr(self, name) for name in names} | {"profiles": profiles}
        return storage.json_ready({"format": storage.FORMAT, "version": storage.VERSION} | content)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fit, without its data, as JSON that `load` reads back."""
        storage.write(path, json.dumps(self.to_dict(), indent=2) + "\n")

    @property
    def theta(self) -> Array:
        return np.array(list(self.params.values()))

    @property
    def system(self) -> System:
        return system_of(self.model, self.dt)

    def system_at(self, clock: Clock) -> System:
        """For other data, whose step a model in q must share."""
        in_q = not self.model.is_continuous and self.system.dynamics.has_memory
        if in_q and self.dt and clock.dt and not is_same_step(self.dt, clock.dt):
            raise SymwienerError(
                f"The model is in q and was fitted at a step of {self.dt:g} s, but these data have "
                f"{clock.dt:g} s. Resample them, or fit a model in s."
            )
        return system_of(self.model, clock.dt)

    @at_trial_points
    def _validation(self, record: Record) -> Validation:
        system, evidence = self.system_at(record.clock), self.evidence
        return validate(system, self.theta, record, evidence.operating, evidence.training)


def load(path: str | PathLike[str]) -> Fit:
    """Read a fit that `Fit.save` wrote."""
    return Fit(**storage.read_fields(path))


def _level(level: float) -> float:
    if not isinstance(level, int | float) or not 0 < level < 1:
        raise SymwienerError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}.")
    return level


def _outputs(y: Any) -> Any:
    if y is None:
        raise SymwienerError("The hidden signal is found from the outputs. Give y.")
    return y


def _horizon(horizon: int, y: Any) -> int:
    if y is None and horizon != 1:
        raise SymwienerError("A horizon counts from the last measured output. Give y= too.")
    return count(horizon, "horizon", MAX_SAMPLES)
