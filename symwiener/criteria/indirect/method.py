"""The indirect methods: each chooses its lags, its auxiliary model and its binding function."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from symwiener.criteria.criterion import Options, Plan
from symwiener.criteria.indirect.auxiliary import (
    Auxiliary,
    linear,
    output_error,
    refuse_even_sensor,
    without_states,
)
from symwiener.criteria.indirect.binding import Binding
from symwiener.criteria.indirect.covariance import Covariance
from symwiener.criteria.indirect.input_law import stated_law
from symwiener.criteria.indirect.law_bla import LawBla
from symwiener.criteria.indirect.matching import Matching, spread_of
from symwiener.criteria.indirect.samples import Measured, Samples, Stationary
from symwiener.criteria.indirect.simulated import SimulatedMean
from symwiener.criteria.indirect.weighting import Weighting
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array, cancelled
from symwiener.numeric.sandwich import Spread
from symwiener.system.compiled import System
from symwiener.system.dynamics.discrete import DiscretePath
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem

SIMULATIONS = 10
MAX_DEFAULT_LAGS = 50


@dataclass(frozen=True)
class Indirect:
    """One method: a binding function, an auxiliary model and a weighting."""

    binding: Literal["law", "conditional", "simulated"]
    auxiliary: Literal["bla", "shortest bla", "oe"] = "bla"
    weighted: bool = True

    def criterion(self, problem: Problem, first: Array, options: Options) -> Matching:
        system, bla, mean = problem.system, None, None
        law = stated_law(options.input) if self.binding == "law" else None
        samples = Measured(problem, first, law.mean if law else None)
        auxiliary = self._auxiliary(samples, options, measured=True)
        if not law and self.auxiliary != "oe":
            refuse_even_sensor(samples, auxiliary)
        if law:
            variance = law.checked_variance([u.values[0] for u, _ in problem.record.experiments])
            _check_count(auxiliary.used, auxiliary.lags)
            bla = LawBla(system, law, variance, auxiliary, auxiliary.used)
        elif self.binding == "simulated":
            mean = SimulatedMean(samples, options.simulations or SIMULATIONS, options.rng)
        return Matching(
            Binding(samples, auxiliary, bla, mean),
            Covariance(system, auxiliary, bla, self._inflation(options), samples.scale()),
            self._weighting(samples, auxiliary, options),
        )

    def asymptotics(self, system: System, theta: Array, plan: Plan, options: Options) -> Spread:
        samples: Samples
        if plan.problem and self.binding != "law":
            samples = Measured(plan.problem, theta)
        else:
            stated = stated_law(plan.law)
            samples = Stationary(system, theta, stated.law, plan.n)
        auxiliary, bla = self._auxiliary(samples, options, measured=False), None
        if self.binding == "law":
            bla = LawBla(system, stated, float(stated.law.var), auxiliary, plan.n)
        jacobian = _expected_jacobian(system, theta, auxiliary, bla)
        covariance = Covariance(system, auxiliary, bla, self._inflation(options), samples.scale())
        sigma = covariance.modelled(theta)
        return spread_of(
            jacobian, self._weighting(samples, auxiliary, options).matrix(sigma, list), sigma
        )

    def _weighting(self, samples: Samples, auxiliary: Auxiliary, options: Options) -> Weighting:
        weight = options.weight if self.weighted else "identity"
        if options.auxiliary:
            count = len(options.auxiliary[1]) - (not auxiliary.has_level)
            if count < (needed := samples.system.size - len(samples.system.noise)):
                raise SymwienerError(
                    f"The auxiliary model has {count} parameters, too few to determine the "
                    f"{needed} of the model. Give it more taps or poles."
                )
        return Weighting.of(auxiliary, len(samples.system.noise), weight, options.auxiliary)

    def _auxiliary(self, samples: Samples, options: Options, *, measured: bool) -> Auxiliary:
        lags = self._lags(samples, options)
        _check_count(samples.n, lags)
        if self.auxiliary == "oe":
            auxiliary = output_error(samples, lags, measured=measured)
        else:
            auxiliary = linear(samples, lags)
        if isinstance(samples, Measured) and samples.problem.states and self.binding != "law":
            return without_states(samples, auxiliary)
        return auxiliary

    def _lags(self, samples: Samples, options: Options) -> range:
        """From the system's delay up to `stop`, which by default covers its memory."""
        system, dynamics = samples.system, samples.system.dynamics.plain
        delay, stop = int(dynamics.lags[0]), options.lags
        if stop is not None and stop <= delay:
            raise SymwienerError(
                f"lags={stop} ends before the system responds, at lag {delay}. Ask for more."
            )
        if stop is not None or self.auxiliary == "oe":
            return range(delay, stop or delay)
        if self.auxiliary == "shortest bla":
            count = max(system.size - len(system.noise), 1)
            count += bool(dynamics.order and dynamics.taps[0].is_number)  # it shows no pole
            taps = dynamics.lags[:count]
            return range(delay, int(taps[-1]) + 1 + count - len(taps))
        filters = [(dynamics, samples.theta), *filter(None, [options.auxiliary])]
        return range(delay, max(_memory(*one, delay, samples.n) for one in filters))

    def _inflation(self, options: Options) -> float:
        return 1 + (self.binding == "simulated") / (options.simulations or SIMULATIONS)


def _memory(dynamics: DiscretePath, theta: Array, delay: int, n: int) -> int:
    """The lags that hold 99.9% of the energy of the response, within what n samples can carry."""
    stop = dynamics.memory + 1 + 2 * dynamics.order
    if not dynamics.order:
        return stop
    impulse = np.eye(1, delay + min(MAX_DEFAULT_LAGS, n // 20 + 1))[0]
    energy = np.cumsum(dynamics.jet(theta, impulse)[0] ** 2)
    return max(stop, 1 + int(np.searchsorted(energy, 0.999 * energy[-1])))


def _expected_jacobian(
    system: System, theta: Array, auxiliary: Auxiliary, bla: LawBla | None
) -> Array:
    """G at the truth, with exact zeros where the input's symmetry has them."""
    if bla and not system.noise:
        return bla.jet(theta)[:, 1:]
    parts, sizes = [], []
    for (block, _, _), signal, noise in auxiliary.instruments():
        _, _, *gradients = moments_of(system).gradients(theta, block)
        pairs = [
            (instruments * block.weight, gradient.T)
            for instruments, gradient in zip((signal, noise), gradients, strict=True)
        ]
        parts.append(np.vstack([a @ b for a, b in pairs]))
        sizes.append(np.vstack([np.abs(a) @ np.abs(b) for a, b in pairs]))
    jacobian = cancelled(np.sum(parts, 0), 1e3 * np.sum(sizes, 0))
    if bla:
        jacobian[: -len(system.noise)] = bla.jet(theta)[:, 1:]
    return jacobian


def _check_count(n: float, lags: range) -> None:
    if n < (needed := 2 * len(lags) + 2):
        raise SymwienerError(
            f"Too few samples: an auxiliary model of {len(lags)} lags needs at least {needed} "
            f"usable ones, and there are {n:.0f}. Give a longer record or fewer lags."
        )
