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
from symwiener.criteria.indirect.input_law import ADVICE, checked_variances, stated_laws
from symwiener.criteria.indirect.law_bla import LawBla
from symwiener.criteria.indirect.matching import Matching, spread_of
from symwiener.criteria.indirect.samples import Measured, SampleSource, Stationary
from symwiener.criteria.indirect.simulated import SimulatedMean
from symwiener.criteria.indirect.weighting import Weighting
from symwiener.errors import SymwienerError
from symwiener.model.refusals import ACTUATOR, INTEGRATOR, refuse
from symwiener.numeric.arrays import Array, cancelled
from symwiener.numeric.sandwich import Spread
from symwiener.system.compiled import System
from symwiener.system.dynamics.discrete import DiscretePath
from symwiener.system.dynamics.path import CompiledPath
from symwiener.system.inputs import Clock
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem

SIMULATIONS = 10
MAX_DEFAULT_LAGS = 50
MAX_DEFAULT_REGRESSORS = 100  # over all the inputs


@dataclass(frozen=True)
class Indirect:
    """One method: a binding function, an auxiliary model and a weighting."""

    binding: Literal["law", "conditional", "simulated"]
    auxiliary: Literal["bla", "shortest bla", "oe"] = "bla"
    weighted: bool = True

    def criterion(self, problem: Problem, first: Array, options: Options) -> Matching:
        system, clock, bla, mean = problem.system, problem.record.clock, None, None
        self._require(system, clock, options)
        laws = stated_laws(options.input, system.model, clock.dt) if self.binding == "law" else ()
        samples = Measured(problem, first, [law.mean for law in laws] or None)
        auxiliary = self._auxiliary(samples, options, measured=True)
        if not laws and self.auxiliary != "oe":
            refuse_even_sensor(samples, auxiliary)
        if laws:
            variances = checked_variances(laws, problem.record)
            _check_count(auxiliary.used, samples.channels * len(auxiliary.lags))
            bla = LawBla(samples, laws, variances, auxiliary, auxiliary.used)
        elif self.binding == "simulated":
            mean = SimulatedMean(samples, options.simulations or SIMULATIONS, options.rng)
        return Matching(
            Binding(samples, auxiliary, bla, mean),
            Covariance(system, auxiliary, bla, self._inflation(options), samples.scale()),
            self._weighting(samples, auxiliary, options),
        )

    def asymptotics(self, system: System, theta: Array, plan: Plan, options: Options) -> Spread:
        samples: SampleSource
        self._require(system, plan.problem.record.clock if plan.problem else Clock(plan.n), options)
        if plan.problem and self.binding != "law":
            samples = Measured(plan.problem, theta)
        else:
            laws = stated_laws(plan.law or options.input, system.model, plan.dt)
            assert plan.law is not None
            samples = Stationary(system, theta, plan.law, plan.n, plan.dt)
        auxiliary, bla = self._auxiliary(samples, options, measured=False), None
        if self.binding == "law":
            bla = LawBla(samples, laws, [float(one.law.var) for one in laws], auxiliary, plan.n)
        jacobian = _expected_jacobian(system, theta, auxiliary, bla)
        covariance = Covariance(system, auxiliary, bla, self._inflation(options), samples.scale())
        sigma = covariance.modelled(theta)
        return spread_of(
            jacobian, self._weighting(samples, auxiliary, options).matrix(sigma, list), sigma
        )

    def _require(self, system: System, clock: Clock, options: Options) -> None:
        """A regression on past inputs needs them to fade, and to lie a whole step apart."""
        model, job = system.model, "Indirect inference on the BLA"
        if self.auxiliary != "oe":
            instead = "use method='ii-oe', 'pem' or 'ml'"
            refuse(model, (INTEGRATOR,), job, f"{instead}.")
            if clock.stamps is not None and clock.dt is None:
                raise SymwienerError(f"{job} does not take uneven time stamps; {instead}.")
        if self.binding == "law":
            refuse(model, (ACTUATOR,), "Indirect inference over the input's law", f"{ADVICE}.")
        if options.auxiliary:
            refuse(model, (ACTUATOR,), "auxiliary=", "give lags=.")

    def _weighting(
        self, samples: SampleSource, auxiliary: Auxiliary, options: Options
    ) -> Weighting:
        weight = options.weight if self.weighted else "identity"
        if options.auxiliary:
            count = len(options.auxiliary[1]) - (not auxiliary.has_level)
            if count < (needed := samples.system.size - len(samples.system.noise)):
                raise SymwienerError(
                    f"The auxiliary model has {count} parameters, too few to determine the "
                    f"{needed} of the model. Give it more taps or poles."
                )
        return Weighting.of(auxiliary, len(samples.system.noise), weight, options.auxiliary)

    def _auxiliary(self, samples: SampleSource, options: Options, *, measured: bool) -> Auxiliary:
        lags = self._lags(samples, options)
        _check_count(samples.n, samples.channels * len(lags))
        if self.auxiliary == "oe":
            auxiliary = output_error(samples, lags, measured=measured)
        else:
            auxiliary = linear(samples, lags)
        if isinstance(samples, Measured) and samples.problem.states and self.binding != "law":
            return without_states(samples, auxiliary)
        return auxiliary

    def _lags(self, samples: SampleSource, options: Options) -> range:
        """From the system's delay up to `stop`, which by default covers its memory."""
        system, theta, paths = samples.system, samples.theta, samples.system.dynamics.paths
        delay, stop = system.dynamics.reach(theta, samples.dt or 1.0)[0], options.lags
        if stop is not None and stop <= delay:
            raise SymwienerError(
                f"lags={stop} ends before the system responds, at lag {delay}. Ask for more."
            )
        spare = any(path.delay.free_symbols for path in paths)  # a dead time may yet move
        first = max(delay - spare, 0)
        if stop is not None or self.auxiliary == "oe":
            return range(first, stop or first)
        if self.auxiliary == "shortest bla":
            return range(first, max(_fewest(samples, path) for path in paths))
        filters = [*((path, theta) for path in paths), *filter(None, [options.auxiliary])]
        return range(first, max(_memory(samples, *one, delay) for one in filters) + spare)

    def _inflation(self, options: Options) -> float:
        return 1 + (self.binding == "simulated") / (options.simulations or SIMULATIONS)


def _fewest(samples: SampleSource, path: CompiledPath) -> int:
    """The end of as many lags as there are parameters that no other path could show."""
    system = samples.system
    others = {index for other in system.dynamics.paths for index in other.own} - set(path.own)
    count = max(system.size - len(system.noise) - len(others), 1)
    count += bool(path.order and path.taps[0].is_number)  # it shows no pole
    first = path.reach(samples.theta, samples.dt or 1.0)[0]
    taps = path.lags[:count].tolist() if isinstance(path, DiscretePath) else [first]
    return taps[-1] + 1 + count - len(taps)


def _memory(samples: SampleSource, path: CompiledPath, theta: Array, delay: int) -> int:
    """The lags that hold 99.9% of the energy of the response, within what the samples can carry."""
    first, last = path.reach(theta, step := samples.dt or 1.0)
    if not path.order:
        return last + 1
    most = min(samples.n // 20, MAX_DEFAULT_REGRESSORS) // samples.channels + 1
    length = max(delay, first) + min(MAX_DEFAULT_LAGS, most)
    energy = np.cumsum(path.impulse_response(theta, length, step) ** 2)
    return max(last + 1 + 2 * path.order, 1 + int(np.searchsorted(energy, 0.999 * energy[-1])))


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


def _check_count(n: float, lags: int) -> None:
    if n < (needed := 2 * lags + 2):
        raise SymwienerError(
            f"Too few samples: an auxiliary model of {lags} lags needs at least {needed} "
            f"usable ones, and there are {n:.0f}. Give a longer record or fewer lags."
        )
