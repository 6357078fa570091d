"""The one result type of every method."""

import json
import math
from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from statistics import NormalDist
from typing import Any

import numpy as np

from symwiener.display import Report, Table
from symwiener.errors import SymwienerError
from symwiener.fitting import linear_systems, storage
from symwiener.fitting.checks.diagnosis import Agreement, Diagnosis
from symwiener.fitting.checks.held_out import Validation, setting_outputs, validate
from symwiener.fitting.checks.training import Training
from symwiener.fitting.intervals.profile import Profiler
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.summary import fit_tables
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system import prediction
from symwiener.system.compiled import system_of
from symwiener.system.density import has_density
from symwiener.system.prediction import Drive
from symwiener.system.record import Record, is_experiment_list, signals
from symwiener.system.simulation import MAX_SAMPLES, count
from symwiener.system.tracking import HiddenSignal, forecast, hidden_signal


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
    bounds: dict[str, tuple[float, float]]  # as the user gave them
    faults: tuple[str, ...]  # why some or all of the estimates cannot be trusted
    notes: tuple[str, ...]
    evidence: Training | Diagnosis  # the data, or what a saved fit remembers of them
    held_out: Agreement | None = None
    candidates: tuple[storage.Candidate, ...] = ()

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
        z, system = NormalDist().inv_cdf((1 + _level(level)) / 2), system_of(self.model)
        intervals = {}
        for index, (name, value) in enumerate(self.params.items()):
            low, high = self.uncertainty.interval(index, value, z)
            least, most = self.bounds.get(name, (-math.inf, math.inf))
            least = max(least, 0.0) if index in system.nonnegative else least
            intervals[name] = max(low, least), min(high, most)
        return intervals

    def predict(self, u: Any, y0: Any = None, *, y: Any = None, horizon: int = 1) -> Any:
        """The conditional mean of y: from rest, or from the state that best explains `y0`.

        With the measured `y`, each output is forecast from those at least `horizon` samples older.
        """
        return self._on_input(u, y0, y, partial(self._mean, horizon=_horizon(horizon, y)))

    def predict_interval(
        self, u: Any, level: float = 0.95, y0: Any = None, *, y: Any = None, horizon: int = 1
    ) -> Any:
        """The lower and upper quantiles of y under the fitted model's own, skewed law."""
        interval = partial(self._interval, level=_level(level), horizon=_horizon(horizon, y))
        return self._on_input(u, y0, y, interval)

    def filter(self, u: Any, y: Any, y0: Any = None) -> HiddenSignal:
        """The `mean` and `std` of the sensor's input z(t), given the outputs up to t."""
        return self._hidden(u, y, y0, smooth=False)

    def smooth(self, u: Any, y: Any, y0: Any = None) -> HiddenSignal:
        """The `mean` and `std` of the sensor's input z(t), given all the outputs."""
        return self._hidden(u, y, y0, smooth=True)

    def validate(self, u: Any, y: Any) -> Agreement:
        """The fit on other data. The first outputs set the state, and are not scored."""
        return self._validation(u, y).agreement

    def validated(self, u: Any, y: Any) -> "Fit":
        """The fit with its score on held-out data, and a fault if it fails on them."""
        found = self._validation(u, y)
        faults = (*self.faults, *found.faults(self.evidence.training))
        evidence = replace(self.training, held_out=(found.check,))
        return replace(self, held_out=found.agreement, faults=faults, evidence=evidence)

    def to_scipy(self, dt: float | bool = True) -> Any:
        """The fitted dynamics as a `scipy.signal.dlti`."""
        return linear_systems.to_scipy(system_of(self.model).dynamics, self.theta, dt)

    def to_control(self, dt: float | bool = True) -> Any:
        """The fitted dynamics as a python-control system."""
        return linear_systems.to_control(system_of(self.model).dynamics, self.theta, dt)

    def plot(self, axes: Any = None) -> Any:
        """The output and its band, the sensor, the frequency response and the residuals."""
        from symwiener.fitting.figure import draw_fit

        return draw_fit(self, axes)

    def tables(self) -> list[Table]:
        return fit_tables(self)

    def to_dict(self) -> dict[str, Any]:
        fields = "model method params stderr cov converged n missing initial bounds faults notes"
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

    @at_trial_points
    def _validation(self, u: Any, y: Any) -> Validation:
        system, operating = system_of(self.model), self.evidence.operating
        return validate(
            system, self.theta, Record.of(u, y, system.has_input), operating, self.evidence.training
        )

    def _mean(self, drive: Drive, past: Array | None, horizon: int) -> Array:
        system = system_of(self.model)
        if past is None or not system.has_coloured_noise:
            return prediction.conditional_mean(system, self.theta, drive.m)
        return forecast(system, self.theta, drive.m, past, horizon)[0]

    def _interval(
        self, drive: Drive, past: Array | None, level: float, horizon: int
    ) -> tuple[Array, Array]:
        system, ends = system_of(self.model), ((1 - level) / 2, (1 + level) / 2)
        if past is None or not system.has_coloured_noise:
            return prediction.doubtful_interval(system, self.theta, drive, level)
        _, lower, upper = forecast(system, self.theta, drive.m, past, horizon, ends)
        if early := len(drive.doubt):  # widened by as much as the doubt widens the plain interval
            m = drive.m[:early]
            plain = prediction.interval(system, self.theta, m, level)
            wide = prediction.doubtful_interval(system, self.theta, Drive(m, drive.doubt), level)
            lower[:early] += wide[0] - plain[0]
            upper[:early] += wide[1] - plain[1]
        return lower, upper

    def _hidden(self, u: Any, y: Any, y0: Any, *, smooth: bool) -> HiddenSignal:
        if y is None:
            raise SymwienerError("The hidden signal is found from the outputs. Give y.")
        track = partial(hidden_signal, system_of(self.model), self.theta, smooth=smooth)
        found = self._on_input(u, y0, y, lambda drive, past: track(drive.m, past))
        is_list = isinstance(found, list)
        return HiddenSignal(*(map(list, zip(*found, strict=True)) if is_list else found))

    @at_trial_points
    def _on_input(self, u: Any, y0: Any, y: Any, evaluate: Callable[..., Any]) -> Any:
        """`evaluate` gets m, and the outputs that the noise's state is to follow, if any."""
        system = system_of(self.model)
        pasts: list[Any]
        if y is None:
            inputs = signals(u, "u")
            pasts = [None] * len(inputs)
        else:
            experiments = Record.of(u, y, system.has_input).experiments
            inputs, pasts = [one.u for one in experiments], [one.y for one in experiments]
            if y0 is None and self.initial != "rest":
                y0 = [past[: setting_outputs(system.dynamics)] for past in pasts]
        if y0 is None or (isinstance(y0, Sized) and not len(y0)):
            respond = partial(system.dynamics.response, self.theta)
            drives = [Drive(respond(one), np.zeros(0)) for one in inputs]
        else:
            firsts = signals([y0] if np.isscalar(y0) else y0, "y0", missing=True)
            if len(firsts) != len(inputs):
                raise SymwienerError("Give one y0 for each experiment in u.")
            pairs = list(zip(inputs, firsts, strict=True))
            operating = self.evidence.operating
            drives = [prediction.signal_after(system, self.theta, *p, operating) for p in pairs]
            if y is None and has_density(self.model):
                pasts = [np.pad(b, (0, len(a) - len(b)), constant_values=np.nan) for a, b in pairs]
        if system.drifts and pasts[0] is None:  # its spread grows, which only the filter knows
            pasts = [np.full(len(one), np.nan) for one in inputs]
        results = list(map(evaluate, drives, pasts))
        return results if is_experiment_list(u if y is None else y) else results[0]


def load(path: str | PathLike[str]) -> Fit:
    """Read a fit that `Fit.save` wrote."""
    return Fit(**storage.read_fields(path))


def _level(level: float) -> float:
    if not isinstance(level, int | float) or not 0 < level < 1:
        raise SymwienerError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}.")
    return level


def _horizon(horizon: int, y: Any) -> int:
    if y is None and horizon != 1:
        raise SymwienerError("A horizon counts from the last measured output. Give y= too.")
    return count(horizon, "horizon", MAX_SAMPLES)
