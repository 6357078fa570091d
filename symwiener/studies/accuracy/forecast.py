"""A method's accuracy: by its formula where it has one, and otherwise from a long record."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from symwiener.criteria.criterion import Options, Plan
from symwiener.criteria.methods import method_named
from symwiener.errors import FitError, SymwienerError
from symwiener.fitting import notes
from symwiener.fitting.coordinates.variances import in_variances
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.sandwich import Spread, confounded_groups, invert, sandwich, with_infinite
from symwiener.studies.accuracy.closed import closed_spread
from symwiener.studies.accuracy.drawn import drawn_experiments, pooled
from symwiener.studies.accuracy.long_record import LENGTH, LongRecord
from symwiener.studies.accuracy.planning import Planner
from symwiener.studies.accuracy.result import Accuracy
from symwiener.symbolic.sums import Divergent
from symwiener.system.moments import moments_of
from symwiener.system.simulation import Simulator

_SIMULATED = "No formula covers this case, so these figures come from a simulation."
_FROM_REST = (
    'These figures are for a plant that is known to start from rest: initial="rest" in a fit.'
)


def accuracy(
    model: Wiener,
    at: Mapping[str, float] | None = None,
    *,
    input: Any,
    n: int | None = None,
    dt: Any = None,
    t: Any = None,
    method: str = "ml",
    lags: int | None = None,
    simulations: int | None = None,
) -> Accuracy:
    """The spread and bias that `method` will have on `n` samples, if the truth is `at`.

    `input` is a law, or the very sequence that will be applied, or a dict of those by name. A
    model in s needs the step `dt` or the time stamps `t`. For `ml` this is the Cramér-Rao bound.
    A parameter that cannot be identified has an infinite standard error.
    """
    truth = Simulator(model, at, input, n, dt, t)
    forecast = Forecast(truth, method, Options.of(truth.law, lags, simulations, 0))
    return forecast.checked(truth.theta, derive=True)


class Forecast:
    """One method's accuracy under the truth's input, and where a formula gives it, at any θ.

    Parameters that are `known` get no error. With no formula, a record of this `length` serves.
    """

    def __init__(
        self,
        truth: Simulator,
        name: str,
        options: Options,
        known: Collection[str] = (),
        length: int = LENGTH,
    ) -> None:
        self.truth, self.name, self.options, self.length = truth, name, options, length
        self.system, self.method = truth.system, method_named(name)
        if not self.system.size:
            raise SymwienerError("The model has no parameter to estimate. Write one as a symbol.")
        self.known = [index for index, one in enumerate(self.system.names) if one in known]
        self.variances = in_variances(self.system)
        self.planner, drawn = (
            Planner(self.variances.system, truth),
            drawn_experiments(truth, length),
        )
        self.drawn = [Forecast(one, name, options, known, length // len(drawn)) for one in drawn]

    def __call__(self, values: Array) -> Accuracy:
        """Infinite errors where the BLA diverges, so a study goes on with its other methods."""
        try:
            return self.checked(values, derive=False)
        except Divergent as error:
            system, at = self.system, dict(zip(self.system.names, values.tolist(), strict=True))
            cov, note = (
                with_infinite(np.eye(system.size), range(system.size)),
                f"{self.name}: {error}",
            )
            return Accuracy(
                system.stated,
                self.name,
                self.truth.n,
                at,
                cov,
                dict.fromkeys(at, math.nan),
                (note,),
            )

    @at_trial_points
    def checked(self, values: Array, *, derive: bool) -> Accuracy:
        """To `derive` a form is worth its time for one model and input, and not for many."""
        if self.drawn:
            return pooled([one.checked(values, derive=False) for one in self.drawn], _SIMULATED)
        system, variances, remarks = self.system, self.variances, []
        theta = limit = variances.inverse(values)
        plan = self.planner(theta)
        if self._needs_record(theta, plan):
            record = LongRecord(variances, self.truth, self.name, self.options, self.length)
            limit, (bread, meat) = record.limit(plan)
            limit[notes.ignored(system, self.name)] = 0
            if plan.law or system.has_coloured_noise:
                remarks.append(_SIMULATED)
        else:
            closed = derive and closed_spread(system, self.name, theta, plan, self.options)
            bread, meat = closed or self._from_forms(theta, plan)
        inverse = invert(bread)
        if not math.isfinite((cov := sandwich(inverse.matrix, meat)).trace()):
            raise FitError(
                f"The information of method {self.name!r} is not finite here: the sensor "
                "overflows, or there is no noise. Check the values and the variances."
            )
        groups = confounded_groups(inverse.null_space)
        cov = with_infinite(variances.covariance(limit, cov), [k for one in groups for k in one])
        bias = variances.forward(limit) - variances.forward(theta)
        if plan.problem and system.dynamics.has_memory and not self.truth.warm_up:
            remarks.append(_FROM_REST)
        remarks += [notes.unidentified(system, self.name, group) for group in groups]
        at, biases = (dict(zip(system.names, one.tolist(), strict=True)) for one in (values, bias))
        return Accuracy(system.stated, self.name, plan.n, at, cov, biases, tuple(remarks))

    def _from_forms(self, theta: Array, plan: Plan) -> Spread:
        system, plan = self.variances.system, plan._replace(known=self.known)
        bread, meat = map(np.copy, self.method.asymptotics(system, theta, plan, self.options))
        for index in self.known:  # its score gives way to one that has no noise and sees it alone
            bread[index] = bread[:, index] = meat[index] = meat[:, index] = 0
            bread[index, index] = 1
        return Spread(bread, meat)

    def _needs_record(self, theta: Array, plan: Plan) -> bool:
        if self.system.has_coloured_noise:  # which only the covariance of the BLA allows for
            return bool(self.system.noise) or self.name not in ("ii", "ii-unweighted", "ii-zero")
        if not self.method.is_biased:
            return False
        # An approximation that happens to be exact, as second order is for x², has no bias.
        m, kinds = np.unique(plan.blocks()[0].m), ("exact", self.method.approximation)
        exact, rough = (moments_of(self.variances.system, kind).values(m, *theta) for kind in kinds)
        return not all(np.allclose(a, b, 1e-11, 0) for a, b in zip(exact, rough, strict=True))
