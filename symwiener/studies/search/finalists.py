"""A screened structure as an identifiable model in the data's own units, fitted by likelihood."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import sympy as sp

from symwiener.criteria.criterion import Options
from symwiener.errors import SymwienerError
from symwiener.fitting.fit import Fitter
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.result import Fit
from symwiener.model.symbols import q
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import at_trial_points
from symwiener.studies.search.families import FLEXIBLE, Polynomial, Spline
from symwiener.studies.search.folds import CrossValidation
from symwiener.studies.search.launch import launches
from symwiener.studies.search.ranking import Judge, Merit
from symwiener.studies.search.screening import Trial
from symwiener.system.density import density
from symwiener.system.record import Record

_TIE = 0.2  # by which a rigid sensor wins over a flexible one of the same shape


class Finalist(NamedTuple):
    fit: Fit
    score: float


@dataclass(frozen=True)
class Final:
    record: Record
    level: sp.Expr  # of u, about which the trials were fitted
    judge: Judge
    is_coloured: bool

    @at_trial_points
    def __call__(self, trial: Trial) -> list[Finalist]:
        """The trial as it stands, and then without the terms that it can spare."""
        if (full := self._fit(*self._written(trial))) is None:
            return []
        fits = [full]
        if spare := _spare_terms(full, _optional(trial), self.judge.price):
            fits += filter(None, [self._fit(full.model.subs(**spare), full.params)])
        scores = np.array([self.judge.score(_merit(fit)) for fit in fits])
        if self.is_coloured:
            left_out = CrossValidation(self.record.centred(np.array([self.level], float)))(trial)
            scores = (scores + self.judge.score(Merit(left_out, 0, 0))) / 2
        scores += _TIE * isinstance(trial.structure.family, FLEXIBLE)
        return [one for one in map(Finalist, fits, scores.tolist()) if math.isfinite(one.score)]

    def with_process_noise(self, plain: Finalist) -> list[Finalist]:
        """The same structure with v, which errors that grow with the sensor's slope call for."""
        model = plain.fit.model
        noisy = Wiener(model.dynamics, model.sensor, offset=model.offset)
        values = {name: value for name, value in plain.fit.params.items() if name != "sigma_e"}
        if (fit := self._fit(noisy, values)) is None:
            return []
        gain = self.judge.score(_merit(plain.fit)) - self.judge.score(_merit(fit))
        return [Finalist(fit, plain.score - gain)] if math.isfinite(gain) else []

    def _written(self, trial: Trial) -> tuple[Wiener, dict[str, float]]:
        dynamics, values = trial.structure.orders.dynamics(), dict(trial.values)
        sensor = trial.sensor
        model = Wiener(dynamics, sensor.text, var_v=sensor.var_v, var_e=sensor.var_e, offset="d")
        values |= {f"sigma_{k}": values[f"var_{k}"] ** 0.5 for k in "ve" if f"var_{k}" in values}
        shift = self.level * model.dynamics.subs(q, 1)
        if not isinstance(trial.structure.family, FLEXIBLE):
            return model, values | {"d": values["d"] - float(shift.subs(values))}
        # The sensor could absorb any gain and offset, so numbers take the place of both.
        offset = sp.S.Zero
        if start := next(
            launches(
                self.record.centred(np.array([self.level], float)), trial.structure, trial.lead
            ),
            None,
        ):
            values = values | start.values
            offset = sp.Rational(f"{values['d']:.2f}") if start.guess.offset else offset
        taps = [f"b{lag}" for lag in trial.structure.orders.lags]
        tap = max(taps, key=lambda name: abs(values[name]))
        return model.subs(d=offset - shift).subs(**{tap: f"{values[tap]:.2g}"}), values

    def _fit(self, model: Wiener, values: dict[str, float]) -> Fit | None:
        """With the sandwich alone, since only the winner is worth a profile."""
        try:
            fit = refit(model, self.record, values)
        except SymwienerError:
            return None
        return replace(fit, spread=Uncertainty(fit.spread.cov, {}))


def refit(model: Wiener, record: Record, values: dict[str, float]) -> Fit:
    start = {name: values[name] for name in model.parameters if name in values}
    return Fitter(model, record, start).fit("ml", Options())


def operating_level(record: Record) -> sp.Expr:
    """A short number near the mean of u, which is zero unless u stays well to one side."""
    u = record.joined.u
    if abs(u.mean()) < u.std() / 2:
        return sp.S.Zero
    return sp.Rational(repr(round(float(u.mean()), -math.floor(math.log10(u.std() / 2)))))


def _merit(fit: Fit) -> Merit:
    """At the likeliest states, as in the screening."""
    training = fit.training
    if fit.model.v.var == 0:
        return Merit.of_squares(training.problem, training.training.rmse**2)
    law, blocks = density(training.problem.system.model), training.problem.blocks(training.point)
    loglik = sum(law.scores(training.theta, block.m, block.y)[0].sum() for block in blocks)
    return Merit.of(training.problem, -2 * loglik / training.problem.n)


def _optional(trial: Trial) -> list[str]:
    """The terms that a plant may well lack."""
    match trial.structure.family:
        case Polynomial(degree):
            return [f"c{power}" for power in range(degree)]
        case Spline():
            return []
    return ["d", "c0"]


def _spare_terms(fit: Fit, optional: list[str], price: float) -> dict[str, int]:
    """Zeros by name: backward elimination by Wald's statistic, on the estimates' normal law."""
    names, theta, cov, spare = list(fit.params), fit.theta, fit.cov, {}
    left = [index for index, name in enumerate(names) if name in optional]
    while left and np.isfinite(cov).all():
        index = min(left, key=lambda index: theta[index] ** 2 / cov[index, index])
        if not theta[index] ** 2 < price * cov[index, index]:
            break
        gain = cov[index] / cov[index, index]
        theta, cov = theta - gain * theta[index], cov - np.outer(gain, cov[index])
        left.remove(index)
        spare[names[index]] = 0
    return spare
