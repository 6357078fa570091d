"""How well a fitted model explains its data."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symwiener.criteria.criterion import Test
from symwiener.errors import SymwienerError
from symwiener.fitting.residuals import Errors, judge, prediction_errors
from symwiener.numeric.arrays import Array
from symwiener.numeric.residual_tests import (
    LAGS,
    chi_square,
    chi_square_tail,
    innovations,
    lag_sums,
)
from symwiener.system.density import density
from symwiener.system.prediction import OperatingPoint, conditional_mean
from symwiener.system.problem import Problem
from symwiener.system.response import response

REJECTION = 1e-3  # several tests are run, and a true model should rarely fail any


class Check(NamedTuple):
    name: str
    value: float
    p_value: float
    rejects: bool


class Agreement(NamedTuple):
    """The conditional mean against measured outputs."""

    n: int
    rmse: float
    explained: float  # the share of the variance of y

    @classmethod
    def of(cls, errors: Array, y: Array) -> "Agreement":
        power = float(np.mean(errors**2))
        return cls(len(y), math.sqrt(power), 1 - power / (float(y.var()) or math.nan))


class Diagnosis(NamedTuple):
    """All that a fit remembers of its data once it has been saved."""

    training: Agreement
    loglik: float  # NaN where y has no density
    aic: float
    bic: float
    checks: tuple[Check, ...]
    operating: OperatingPoint


@dataclass(frozen=True)
class Training:
    """A fit's data. What is said about them is worked out when it is asked for."""

    problem: Problem
    point: Array
    tests: tuple[Test, ...]

    @property
    def theta(self) -> Array:
        return self.point[: self.problem.system.size]

    @cached_property
    def signals(self) -> list[Array]:
        """m at every sample of each experiment. Samples that the fit skipped start from rest."""
        problem = self.problem
        every = Problem(problem.system, problem.record.without_gaps())
        signals = [response(problem.system, self.theta, u) for u, _ in problem.record.experiments]
        for span, block in zip(every.spans, every.pieces(self.point), strict=True):
            signals[span.experiment][span.start : span.stop] = block.m
        return signals

    @cached_property
    def residuals(self) -> list[Array]:
        system, experiments = self.problem.system, self.problem.record.experiments
        with np.errstate(all="ignore"):
            means = [conditional_mean(system, self.theta, m) for m in self.signals]
        return [y - mean for (_, y), mean in zip(experiments, means, strict=True)]

    @cached_property
    def diagnosis(self) -> Diagnosis:
        problem = self.problem
        with np.errstate(all="ignore"):
            errors, loglik = prediction_errors(problem, self.point), self._loglik()
            y = problem.outputs()
            inputs = problem.record.joined().u
            return Diagnosis(
                Agreement.of(errors.values, y),
                loglik,
                2 * problem.size - 2 * loglik,
                math.log(problem.n) * problem.size - 2 * loglik,
                self._checks(errors),
                OperatingPoint(float(inputs.mean()), float(np.concatenate(self.signals).std())),
            )

    def _loglik(self) -> float:
        try:
            law, blocks = density(self.problem.system.model), self.problem.blocks(self.point)
            return float(sum(law.scores(self.theta, one.m, one.y)[0].sum() for one in blocks))
        except SymwienerError:
            return math.nan

    def _checks(self, errors: Errors) -> tuple[Check, ...]:
        def check(name: str, statistic: float, freedom: int, expected: bool = False) -> Check:
            p_value = chi_square_tail(statistic, freedom)
            return Check(name, statistic, p_value, p_value < REJECTION and not expected)

        verdict = judge(errors)
        level_p = math.erfc(abs(verdict.level_deviate) / math.sqrt(2))
        return (
            Check("variance ratio", verdict.ratio, level_p, not verdict.has_right_size),
            check("whiteness", *verdict.whiteness, self.problem.system.has_coloured_noise),
            *(check(*test) for test in (*self._input_correlation(errors), *self.tests)),
        )

    def _input_correlation(self, errors: Errors) -> list[Test]:
        """The errors against the innovations of u, whose lags are uncorrelated with each other."""
        problem = self.problem
        u = problem.record.joined().u
        if u.min() == u.max() or errors.are_rounding:
            return []
        scaled = np.zeros(len(u))
        scaled[problem.times()] = errors.scaled()[0]
        lags = problem.system.memory + 2 * LAGS
        products = lag_sums(scaled, innovations(u), lags)
        return [Test("input correlation", chi_square(products), lags + 1)]
