"""What a method will reach, before there are any data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from symwiener.display import Report, Table
from symwiener.errors import FitError, SymwienerError
from symwiener.estimators import notes
from symwiener.estimators.block import Block
from symwiener.estimators.covariance import Uncertainty, uncertainty
from symwiener.estimators.criterion import Options, Plan, state_prior, with_prior
from symwiener.estimators.methods import Method, method_named
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Problem
from symwiener.estimators.record import Experiment, Record
from symwiener.estimators.response import responses
from symwiener.estimators.simulation import Simulator
from symwiener.estimators.space import coordinates
from symwiener.estimators.storage import json_ready
from symwiener.estimators.system import System, system_of
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.input_average import input_points
from symwiener.numeric.sandwich import Spread
from symwiener.studies.long_record import LENGTH, long_record_limit


@dataclass(frozen=True, repr=False, eq=False)
class Accuracy(Report):
    """The asymptotic law of a method's estimates: normal about `at` plus `bias`."""

    model: Wiener
    method: str
    n: int
    at: dict[str, float]
    cov: Array
    bias: dict[str, float]
    notes: tuple[str, ...] = ()

    @property
    def stderr(self) -> dict[str, float]:
        return dict(zip(self.at, np.sqrt(self.cov.diagonal()).tolist(), strict=True))

    def tables(self) -> list[Table]:
        kind = "Cramér-Rao bound" if self.method == "ml" else "Asymptotic accuracy"
        return [
            Table(
                f"{kind} of {self.method} at N = {self.n}",
                ["parameter", "value", "std error", "bias"],
                [[name, self.at[name], self.stderr[name], self.bias[name]] for name in self.at],
                self.notes,
            )
        ]

    def to_dict(self) -> dict[str, Any]:
        fields = ("method", "n", "at", "stderr", "bias", "cov", "notes")
        return json_ready({name: getattr(self, name) for name in fields})


def accuracy(
    model: Wiener,
    at: Mapping[str, float] | None = None,
    *,
    input: Any,
    n: int | None = None,
    method: str = "ml",
    lags: int | None = None,
    simulations: int | None = None,
) -> Accuracy:
    """The spread and bias that `method` will have on `n` samples, if the truth is `at`.

    `input` is a law, or the very sequence that will be applied. For `ml` this is the
    Cramér-Rao bound. A parameter that cannot be identified has an infinite standard error.
    """
    truth = Simulator(model, at, input, n)
    return predict_accuracy(truth, method, Options.of(truth.law, lags, simulations, 0))


def predict_accuracy(
    truth: Simulator, name: str, options: Options, known: Sequence[int] = (), length: int = LENGTH
) -> Accuracy:
    """From the forms, in which `known` parameters get no error, or a record of this `length`."""
    system, method = system_of(truth.model), method_named(name)
    if not system.size:
        raise SymwienerError("The model has no parameter to estimate. Write one as a symbol.")
    view = coordinates(system)
    theta = limit = view.to_working(truth.theta)
    remarks = []
    with np.errstate(all="ignore"):
        plan = _plan(view.working, theta, truth)
        if system.has_coloured_noise or _is_biased(view.working, theta, plan, method):
            limit, found = long_record_limit(view, truth, method, options, length)
            limit[notes.ignored(system, name)] = 0
            remarks.append("No formula covers this case, so these figures come from a simulation.")
        else:
            found = _from_forms(view.working, theta, plan, method, options, known)
        if np.isnan(found.cov.diagonal()).any():
            raise FitError(
                f"The information of method {name!r} is not finite here: the sensor overflows, or "
                "there is no noise. Check the values and the variances."
            )
        limit, cov = view.from_working(limit, found.cov)
        bias = limit - view.from_working(theta, found.cov)[0]
    if truth.law is None and (system.order or system.memory):
        remarks.append(
            "Like a fit, these figures take the state before the input as unknown. If the start "
            "matters, as for a step or an impulse, begin the input with a stretch of zeros."
        )
    remarks += [notes.unidentified(system, name, group) for group in found.confounded]
    values, biases = (dict(zip(system.names, v.tolist(), strict=True)) for v in (truth.theta, bias))
    return Accuracy(truth.model, name, truth.n, values, cov, biases, tuple(remarks))


def _from_forms(
    system: System, theta: Array, plan: Plan, method: Method, options: Options, known: Sequence[int]
) -> Uncertainty:
    bread, meat = map(np.copy, method.asymptotics(system, theta, plan, options))
    for index in known:  # its score gives way to one that has no noise and sees it alone
        bread[index] = bread[:, index] = meat[index] = meat[:, index] = 0
        bread[index, index] = 1
    spread, states = Spread(bread, meat), slice(system.size, None)
    if plan.problem and len(bread) > system.size:
        unit = np.trace(meat[states, states]) / (np.trace(bread[states, states]) or 1.0)
        spread = with_prior(spread, state_prior(plan.problem, theta), unit or 1.0)
    return uncertainty(spread, system.size, visible=bread)


def _plan(system: System, theta: Array, truth: Simulator) -> Plan:
    law, problem = truth.law, None
    if isinstance(truth.input, np.ndarray):
        record = Record((Experiment(truth.input, np.zeros(truth.n)),))
        problem = Problem(system, record, from_rest=True)
        if not problem.n:
            raise SymwienerError(
                f"The input has {truth.n} samples, which is within the memory of the dynamics. "
                "Give a longer one."
            )

    @cache
    def blocks() -> list[Block]:
        if problem is not None:
            return list(problem.blocks(problem.point(theta)))
        assert law is not None
        impulse, mean = responses(system, theta, law)
        mean_jet = moments_of(system).mean_jet
        values, weights = input_points(
            impulse, law.name, lambda m: mean_jet(m + mean[0], *theta)[:2]
        )
        values = values + mean[:, None]
        return [Block(0, values[0], values[1:], np.zeros_like(weights), truth.n * weights)]

    return Plan(truth.n, law, problem, blocks)


def _is_biased(system: System, theta: Array, plan: Plan, method: Method) -> bool:
    """An approximation that happens to be exact, as second order is for x², has no bias."""
    if not method.is_biased:
        return False
    m = plan.blocks()[0].m
    exact, approximate = (
        moments_of(system, a).values(m, *theta) for a in ("exact", method.approximation)
    )
    return not all(np.allclose(a, b, 1e-11, 0) for a, b in zip(exact, approximate, strict=True))
