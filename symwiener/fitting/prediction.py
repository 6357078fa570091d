"""A fitted model on new inputs: the state that it sets out from, and what it then predicts."""

from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.fitting.checks.held_out import setting_outputs
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system import prediction
from symwiener.system.arguments import inputs_of, is_experiment_list, signals
from symwiener.system.compiled import System
from symwiener.system.density import has_density
from symwiener.system.inputs import Input
from symwiener.system.prediction import Drive, OperatingPoint, signal_after
from symwiener.system.record import Record
from symwiener.system.tracking import HiddenSignal, forecast, hidden_signal

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit


class Stage(NamedTuple):
    """m, from the state that best explains this many outputs."""

    outputs: int
    drive: Drive


@dataclass(frozen=True)
class Prediction:
    """For each experiment, its stages and any outputs that the noise's state is to follow."""

    system: System
    theta: Array
    stages: list[list[Stage]]
    pasts: list[Any]
    is_list: bool

    @classmethod
    @at_trial_points
    def of(cls, fit: "Fit", u: Any, y0: Any, y: Any, dt: Any, t: Any) -> "Prediction":
        model, theta, is_list = fit.model, fit.theta, is_experiment_list(u if y is None else y)
        dt = fit.dt if dt is None and t is None else dt
        pasts: list[Any]
        if y is not None:
            inputs, pasts = map(list, zip(*Record.of(u, y, model, dt, t).experiments, strict=True))
        elif u is None:
            raise SymwienerError("Give u, whose length says how far to predict: zeros if G is 0.")
        else:
            inputs = inputs_of(u, model, dt, t)
            pasts = [None] * len(inputs)
        system = fit.system_at(inputs[0].clock)

        def after(u: Input, outputs: Array) -> Stage:
            return Stage(len(outputs), signal_after(system, theta, u, outputs, _before(fit, u)))

        def following(u: Input, y: Array) -> list[Stage]:
            """Twice as many outputs each time, for as long as the state shows in them."""
            stages = [after(u, y[: setting_outputs(system.dynamics, theta, u.clock.step)])]
            while (known := 2 * stages[-1].outputs) < len(stages[-1].drive.doubt):
                stages.append(after(u, y[:known]))
            return stages

        if y is not None and y0 is None and fit.initial != "rest":
            stages = list(map(following, inputs, pasts))
        elif y0 is None or (isinstance(y0, Sized) and not len(y0)):
            stages = [[Stage(0, Drive(system.driven(theta, one), np.zeros(0)))] for one in inputs]
        else:
            firsts = signals([y0] if np.isscalar(y0) else y0, "y0", missing=True)
            if len(firsts) != len(inputs):
                raise SymwienerError("Give one y0 for each experiment in u.")
            pairs = list(zip(inputs, firsts, strict=True))
            stages = [[after(*pair)] for pair in pairs]
            if y is None and has_density(system.model):
                pasts = [np.pad(b, (0, len(a) - len(b)), constant_values=np.nan) for a, b in pairs]
        if system.drifts and pasts[0] is None:  # its spread grows, which only the filter knows
            pasts = [np.full(len(one), np.nan) for one in inputs]
        return cls(system, theta, stages, pasts, is_list)

    def mean(self, horizon: int) -> Any:
        def of_one(drive: Drive, past: Array | None) -> Array:
            if past is None or not self.system.has_coloured_noise:
                return prediction.conditional_mean(self.system, self.theta, drive.m)
            return forecast(self.system, self.theta, drive.m, past, horizon)[0]

        return self._as_given(self._each(of_one, horizon))

    def interval(self, level: float, horizon: int) -> Any:
        system, theta, ends = self.system, self.theta, ((1 - level) / 2, (1 + level) / 2)

        def of_one(drive: Drive, past: Array | None) -> Any:
            if past is None or not system.has_coloured_noise:
                return prediction.doubtful_interval(system, theta, drive, level)
            _, lower, upper = forecast(system, theta, drive.m, past, horizon, ends)
            if early := len(drive.doubt):  # widened by as much as the doubt widens the plain one
                m = drive.m[:early]
                plain = prediction.interval(system, theta, m, level)
                wide = prediction.doubtful_interval(system, theta, Drive(m, drive.doubt), level)
                lower[:early] += wide[0] - plain[0]
                upper[:early] += wide[1] - plain[1]
            return lower, upper

        return self._as_given(list(map(tuple, self._each(of_one, horizon))))

    def hidden(self, *, smooth: bool) -> HiddenSignal:
        def of_one(drive: Drive, past: Array) -> Array:
            return hidden_signal(self.system, self.theta, drive.m, past, smooth=smooth)

        known = replace(self, stages=[one[-1:] for one in self.stages]) if smooth else self
        parts = zip(*known._each(of_one, 0), strict=True)
        return HiddenSignal(*(self._as_given(list(one)) for one in parts))

    @at_trial_points
    def _each(self, evaluate: Callable[[Drive, Any], Any], horizon: int) -> list[Array]:
        """A stage serves from when its outputs are `horizon` samples old, until the next does."""
        results = []
        for stages, past in zip(self.stages, self.pasts, strict=True):
            starts = [0, *(one.outputs + horizon - 1 for one in stages[1:])]
            parts = []
            for (_, (m, doubt)), start, end in zip(
                stages, starts, [*starts[1:], None], strict=True
            ):
                found = evaluate(Drive(m[:end], doubt[:end]), past if past is None else past[:end])
                parts.append(np.asarray(found)[..., start:])
            results.append(np.concatenate(parts, -1))
        return results

    def _as_given(self, results: list[Any]) -> Any:
        return results if self.is_list else results[0]


def _before(fit: "Fit", u: Input) -> OperatingPoint:
    """Another step test most likely starts in steady state too."""
    operating = fit.evidence.operating
    is_alike = fit.initial == "steady" and u.is_held
    return operating._replace(input_means=u.first.tolist()) if is_alike else operating
