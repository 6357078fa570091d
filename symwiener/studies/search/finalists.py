"""A screened structure as an identifiable model in the data's own units, fitted by likelihood."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sympy as sp

from symwiener.errors import SymwienerError
from symwiener.estimators.criterion import Options
from symwiener.estimators.fitting import Fitter
from symwiener.estimators.record import Experiment, Record
from symwiener.estimators.result import Fit
from symwiener.model.symbols import q
from symwiener.model.wiener import Wiener
from symwiener.studies.search.families import FLEXIBLE, Polynomial
from symwiener.studies.search.launch import launches
from symwiener.studies.search.ranking import Judge, Merit
from symwiener.studies.search.screening import Trial


class Finalist(NamedTuple):
    fit: Fit
    merit: Merit


@dataclass(frozen=True)
class Final:
    record: Record
    judge: Judge

    def __call__(self, trial: Trial) -> list[Finalist]:
        """The trial as it stands, and then without the terms that it can spare."""
        with np.errstate(all="ignore"):
            if (full := self._fit(*self._written(trial))) is None:
                return []
            is_polynomial = isinstance(trial.structure.family, Polynomial)
            if not (spare := _spare_terms(full.fit, self.judge, is_polynomial)):
                return [full]
            lean = self._fit(full.fit.model.subs(**dict.fromkeys(spare, 0)), full.fit.params)
        return [full, lean] if lean else [full]

    def _written(self, trial: Trial) -> tuple[Wiener, dict[str, float]]:
        dynamics, values = trial.structure.orders.dynamics(), dict(trial.values)
        model = Wiener(dynamics, trial.sensor, var_v=trial.var_v, offset="d")
        values |= {f"sigma_{k}": values[f"var_{k}"] ** 0.5 for k in "ve" if f"var_{k}" in values}
        shift = operating_level(self.record) * model.dynamics.subs(q, 1)
        if not isinstance(trial.structure.family, FLEXIBLE):
            return model, values | {"d": values["d"] - float(shift.subs(values))}
        # The sensor could absorb any gain and offset, so numbers take the place of both.
        offset = sp.S.Zero
        if start := next(launches(centred(self.record), trial.structure, trial.lead), None):
            values = values | start.values
            offset = sp.Rational(f"{values['d']:.2f}") if start.guess.offset else offset
        taps = [f"b{lag}" for lag in trial.structure.orders.lags]
        tap = max(taps, key=lambda name: abs(values[name]))
        return model.subs(d=offset - shift).subs(**{tap: f"{values[tap]:.2g}"}), values

    def _fit(self, model: Wiener, values: dict[str, float]) -> Finalist | None:
        try:
            fit = refit(model, self.record, values)
        except SymwienerError:
            return None
        problem, diagnosis = fit.training.problem, fit.diagnosis
        merit = Merit.of(problem, -2 * diagnosis.loglik / problem.n)
        if model.v.var == 0:
            merit = Merit.of_squares(problem, diagnosis.training.rmse**2)
        return Finalist(fit, merit) if math.isfinite(merit.deviance) else None


def refit(model: Wiener, record: Record, values: dict[str, float]) -> Fit:
    start = {name: values[name] for name in model.parameters if name in values}
    return Fitter(model, record, start).fit("ml", Options())


def operating_level(record: Record) -> sp.Expr:
    """A short number near the mean of u, which is zero unless u stays well to one side."""
    u = np.concatenate([u for u, _ in record.experiments])
    if abs(u.mean()) < u.std() / 2:
        return sp.S.Zero
    return sp.Rational(repr(round(float(u.mean()), -math.floor(math.log10(u.std() / 2)))))


def centred(record: Record) -> Record:
    level = float(operating_level(record))
    return Record(tuple(Experiment(u - level, y) for u, y in record.experiments))


def _spare_terms(fit: Fit, judge: Judge, is_polynomial: bool) -> list[str]:
    """Backward elimination by Wald's statistic, on the normal law of the estimates."""
    names, theta, cov = list(fit.params), fit.theta, fit.cov
    if not np.isfinite(cov).all():
        return []
    optional = {"d", "c0", *(name for name in names if is_polynomial and name[0] == "c")}
    left, spare = [index for index, name in enumerate(names) if name in optional], []
    while left:
        index = min(left, key=lambda index: theta[index] ** 2 / cov[index, index])
        if not theta[index] ** 2 < judge.price * cov[index, index]:
            break
        gain = cov[index] / cov[index, index]
        theta, cov = theta - gain * theta[index], cov - np.outer(gain, cov[index])
        left.remove(index)
        spare.append(names[index])
    return spare
