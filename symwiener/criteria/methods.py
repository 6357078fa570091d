"""The table of methods. A method is a criterion, and what it promises before any data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from symwiener.criteria.cramer_rao import fisher_information
from symwiener.criteria.criterion import Criterion, Options, Plan, Rule
from symwiener.criteria.filtered import FilteredLikelihood
from symwiener.criteria.indirect.method import Indirect
from symwiener.criteria.likelihood import Likelihood
from symwiener.criteria.moment_matching import (
    GaussianCost,
    LeastSquares,
    OptimalQuadratic,
    StackedLeastSquares,
    variances,
)
from symwiener.criteria.summed import Summed, total_spread
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.moments import ROUNDING, Approximation, Moments, moments_of
from symwiener.system.problem import Problem


@dataclass(frozen=True)
class Method:
    title: str
    criterion: Callable[[Problem, Array, Options], Criterion]  # given a first estimate
    asymptotics: Callable[[System, Array, Plan, Options], Spread]  # given the truth
    approximation: Approximation = "exact"  # any other biases the estimate
    via: str | None = None  # a cheaper method that ends nearer than the first estimate
    is_indirect: bool = False

    @property
    def is_biased(self) -> bool:
        return self.approximation != "exact"

    def require_stationary(self, system: System) -> None:
        if system.drifts and not self.filters(system):
            raise SymwienerError(
                "The noise drifts, so it has no moments for this method to match. Use method='ml'."
            )

    def filters(self, system: System) -> bool:
        """Whether it reads each sample in the light of those before it."""
        return system.has_coloured_noise and self.criterion is _likelihood


RuleMaker = Callable[[Moments, Array, Iterable[Block], float], Rule]


def _per_sample(title: str, make: RuleMaker, approximation: Approximation = "exact") -> Method:
    """A method from its rule."""

    def criterion(problem: Problem, first: Array, options: Options) -> Criterion:
        moments, theta = moments_of(problem.system, approximation), first[: problem.system.size]
        rule = make(moments, theta, problem.blocks(first), problem.record.output_scale)
        return Summed(problem, rule, first, integrated=True)

    def asymptotics(system: System, theta: Array, plan: Plan, options: Options) -> Spread:
        moments, blocks = moments_of(system, approximation), plan.blocks()
        (variance,) = variances(moments_of(system), theta, blocks[:1])
        scale = float(np.sqrt(np.median(variance) or np.mean(variance)))
        if not scale:
            raise SymwienerError("With no noise every method is exact. Give v or e a variance.")
        return total_spread(make(moments, theta, blocks, scale), theta, blocks)

    return Method(title, criterion, asymptotics, approximation)


def _likelihood(problem: Problem, first: Array, options: Options) -> Criterion:
    if problem.system.has_coloured_noise:
        return FilteredLikelihood(problem, first)
    return Summed(problem, Likelihood(problem.system), first, integrated=True)


def _cramer_rao(system: System, theta: Array, plan: Plan, options: Options) -> Spread:
    information = fisher_information(system, theta, plan.blocks(), plan.known)
    return Spread(information, information)


def _gaussian(moments: Moments, theta: Array, blocks: Iterable[Block], scale: float) -> Rule:
    return GaussianCost(moments, _slack(scale))


def _quadratic(moments: Moments, theta: Array, blocks: Iterable[Block], scale: float) -> Rule:
    return OptimalQuadratic(moments, _slack(scale))


def _weighted(moments: Moments, theta: Array, blocks: Iterable[Block], scale: float) -> Rule:
    weights = [1 / (variance + _slack(scale)) for variance in variances(moments, theta, blocks)]
    if moments.system.noise:
        return StackedLeastSquares(moments, _slack(scale), weights)
    return LeastSquares(moments, scale, weights)


def _unweighted(moments: Moments, theta: Array, blocks: Iterable[Block], scale: float) -> Rule:
    if not moments.system.noise:
        return LeastSquares(moments, scale)
    means = [np.mean(variance) for variance in variances(moments_of(moments.system), theta, blocks)]
    weight = 1 / (np.mean(means) + _slack(scale))
    return StackedLeastSquares(moments, _slack(scale), [weight] * len(means))


def _slack(scale: float) -> float:
    return ROUNDING * scale**2


def _indirect(title: str, method: Indirect) -> Method:
    return Method(title, method.criterion, method.asymptotics, is_indirect=True)


METHODS = {
    "ml": Method("exact maximum likelihood", _likelihood, _cramer_rao, via="pem"),
    "qef": _per_sample("optimal quadratic estimating function", _quadratic),
    "qml": _per_sample("Gaussian cost on the exact moments", _gaussian),
    "qml-taylor1": _per_sample("Gaussian cost on first-order moments", _gaussian, "taylor1"),
    "qml-taylor2": _per_sample("Gaussian cost on second-order moments", _gaussian, "taylor2"),
    "pem": _per_sample("weighted prediction errors", _weighted),
    "pem-unweighted": _per_sample("unweighted prediction errors", _unweighted),
    "ii": _indirect("weighted indirect inference", Indirect("law")),
    "ii-unweighted": _indirect("unweighted indirect inference", Indirect("law", weighted=False)),
    "ii-zero": _indirect(
        "indirect inference on the fewest lags", Indirect("law", "shortest bla", weighted=False)
    ),
    "ii-conditional": _indirect("indirect inference given the input", Indirect("conditional")),
    "ii-simulated": _indirect("indirect inference by simulation", Indirect("simulated")),
    "ii-oe": _indirect("indirect inference on the output error", Indirect("conditional", "oe")),
    "oe": _per_sample("output error", _unweighted, "noise-free"),
}


def method_named(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise SymwienerError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
