"""The law of each output given m and the outputs before it: the filter of the 2018 paper."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array, Indices, at_trial_points
from symwiener.numeric.filtering import decay_time
from symwiener.numeric.likelihood.channel import DEEPEST, QUICK, depth_for
from symwiener.numeric.predictor.arguments import (
    FILTERED,
    LAW_CODES,
    LINEAR,
    MOST_COMPONENTS,
    MOST_NODES,
    Mixture,
    Observations,
    Results,
    StateSpace,
    as_duals,
    beliefs,
    in_turns,
    workspace,
)
from symwiener.numeric.predictor.curve import Curve
from symwiener.numeric.predictor.pieces import Scale
from symwiener.numeric.predictor.sensor import Sensor, no_sensor, sensor_at
from symwiener.system.compiled import System
from symwiener.system.density import require_density
from symwiener.system.dynamics import Coefficients
from symwiener.system.problem import Problem
from symwiener.system.sensor_curve import sensor_curve
from symwiener.system.state_space import companion, noise_filter, side_by_side

UNDEFINED = (
    "The filter cannot be evaluated here: there is no noise, or within the reach of v the "
    "sensor overflows or has thousands of steps or turns. Check the sizes of v and e, and the "
    "sensor's parameters, or use method='qef'."
)
_SHALLOWEST = 9.0  # depth, at which the cost is still smooth enough for the solver
_FAINT = 1e-6  # of the other noise at the output: stands in for a noise that is absent
_REACH = 8.0  # deviations of v within which the sensor is fitted in advance


class FreeResponse(NamedTuple):
    """An unknown initial state, as a wide Gaussian about a first estimate of it."""

    deviation: float
    start: int
    faded: int
    order: int
    step: float

    @classmethod
    def of(cls, problem: Problem, point: Array) -> "FreeResponse | None":
        if not problem.states:
            return None
        radius = 1.0 if problem.system.dynamics.integrators else problem.pole_radius(point)
        lasts = min(decay_time(radius, problem.order, 1e-12), problem.record.longest)
        start, deviation = problem.in_transit, problem.state_deviation(point)
        return cls(deviation, start, start + int(lasts), problem.order, problem.step)


class Predictor:
    """What the filter needs of a model, compiled once."""

    def __init__(self, system: System) -> None:
        require_density(model := system.model)
        self.system, self.own = system, list(system.indices_in([model.sensor]))
        self.filters = [noise_filter(law, system.symbols) for law in (model.v, model.e)]
        self.means = Coefficients(system.symbols, (model.v.mean, model.e.mean))
        self.laws = [LAW_CODES[law.name] if law.var != 0 else 0 for law in (model.v, model.e)]
        self.is_straight = bool(model.sensor.is_polynomial(x)) and not model.sensor.diff(x).has(x)
        self.curve = sensor_curve(model.sensor, tuple(system.symbols[k] for k in self.own))


predictor_of = lru_cache(maxsize=64)(Predictor)


class Filter:
    """One pass over samples in time order, at one θ. With `scores`, results have ∂/∂θ below.

    Any drift has run for `age` samples before the first.
    """

    def __init__(
        self,
        system: System,
        theta: Array,
        free: FreeResponse | None = None,
        *,
        scores: bool = False,
        depth: float = QUICK,
        age: float = 0.0,
    ) -> None:
        self._model = model = predictor_of(system)
        self._theta, self._free, self._depth = theta, free, depth
        self._duals = 1 + system.size * scores
        self._means = model.means(theta)[: self._duals]
        self._curve: Curve = model.curve(tuple(theta[model.own]))
        self._blocks = [one.aged(theta, age)[:, : self._duals] for one in model.filters]
        self._deviations = [math.sqrt(abs(block[2, 0, 0, 0])) for block in self._blocks]
        self._reach = _REACH * (self._deviations[0] + (free.deviation if free else 0))
        self._is_linear = not model.laws[1] and (
            not self._deviations[0] or (model.is_straight and not model.laws[0])
        )
        self._typical = np.zeros(1)  # values of m, once there are samples
        self._beliefs = dict[int, Mixture]()  # for each turn, after the samples so far

    @at_trial_points
    def __call__(
        self,
        times: Indices,
        is_first: np.ndarray,
        m: Array,
        y: Array,
        *,
        ahead: Array | None = None,
        horizon: int = 0,
        probabilities: Sequence[float] = (),
        remember: bool = False,
    ) -> Results:
        """Carry on through these samples. `m` and `ahead` have ∂m/∂θ below them."""
        m, level = m[: self._duals], self._means[:, 1:]
        ahead, outputs = m if ahead is None else ahead[: self._duals], y[None]
        self._typical = m[0, :: 1 + len(y) // 32] + self.level
        if self._is_linear:
            sensed, m = self._tangent(m)
            outputs = -level - sensed
            outputs[0] += y
            if horizon:
                expected, ahead = self._tangent(ahead)
                level = level + expected
        m, outputs, ahead = (np.require(one, float, ["C", "W"]) for one in (m, outputs, ahead))
        times, wanted = np.array(times, np.intp), np.array(probabilities, float)
        samples = Observations(
            m, outputs, self._needed(), times, np.array(is_first), ahead, int(horizon), wanted
        )
        results = self._in_turns(samples, remember)
        if self._is_linear:
            for row, probability in zip(results.quantiles, probabilities, strict=True):
                deviate = NormalDist().inv_cdf(probability)
                row[:] = results.mean[0] + deviate * np.sqrt(results.variance[0])
        if horizon:
            results.mean[:] += level
            results.quantiles[:] += level[0]
        return results

    @property
    def space(self) -> StateSpace:
        return self._spaces[0]

    @cached_property
    def _spaces(self) -> list[StateSpace]:
        """For each turn. They wait for samples, which give the scale of a faint noise."""
        (v, e), free, laws = self._blocks, self._free, self._model.laws
        has_faint_e = not (self._is_linear or self._deviations[1])
        if has_faint_e:
            e = e + self._faint(e, self._swing() or 1.0)
        if not (self._is_linear or self._deviations[0]):
            v = v + self._faint(v, np.abs(self._typical).max() or 1.0)
        if not v.any():  # for any θ nearby, so it needs no state
            v = v[..., :0, :0]
        blocks = [v, e]
        if free:
            poles = self._model.system.dynamics.free_poles(self._theta, free.step, free.order)
            blocks.append(np.zeros((3, self._duals, free.order, free.order)))
            blocks[2][0] = companion(poles[: self._duals, 1:])
            blocks[2][2, 0] = free.deviation**2 * np.eye(free.order)
        matrices, at_e = side_by_side(blocks).swapaxes(0, 1), v.shape[-1]
        start, faded = map(int, free[1:3]) if free else (0, 0)
        kind, spaces = LINEAR if self._is_linear else FILTERED, []
        for lanes in in_turns(self._duals - 1):
            transition, disturbance, initial = as_duals(matrices, lanes)
            arrays = as_duals(self._means, lanes), initial, transition, disturbance
            sizes = at_e, at_e + e.shape[-1], start, faded
            spaces.append(StateSpace(kind, laws[0], laws[1], *arrays, *sizes, has_faint_e))
        return spaces

    @property
    def level(self) -> float:
        """The mean of v."""
        return self._means.item(0, 0)

    def _in_turns(self, samples: Observations, remember: bool) -> Results:
        """Each turn gives a few of the derivatives."""
        turns = [self._run(turn, samples, remember) for turn in range(len(self._spaces))]
        if len(turns) == 1:
            return turns[0]
        stacked: dict[str, Any] = {
            name: np.vstack([getattr(one, name)[turn > 0 :] for turn, one in enumerate(turns)])
            for name in ("log_density", "mean", "variance")
        }
        return turns[0]._replace(**stacked)

    def _run(self, turn: int, samples: Observations, remember: bool) -> Results:
        """Again on a finer sensor, if an outlier or a drift takes v to where it is coarse."""
        from symwiener.numeric.predictor.forward import run

        space, lanes = self._spaces[turn], in_turns(self._duals - 1)[turn]
        states = len(space.initial)
        results = Results.empty(len(lanes), states, samples, remember)
        if len(lanes) < self._duals:
            y = samples.y[lanes] if self._is_linear else samples.y
            samples = samples._replace(m=samples.m[lanes], y=y, ahead=samples.ahead[lanes])
        kept, most = (1, 1) if self._is_linear else (MOST_COMPONENTS, MOST_NODES)
        before = self._beliefs.get(turn) or Mixture.empty(states, 1)
        self._beliefs[turn] = after = Mixture.empty(states, kept)
        arguments = samples, results, before, after, beliefs(states, most), workspace()
        if self._is_linear:
            run(space, no_sensor(), *arguments)
            return results
        seeds = np.eye(1 + self._model.system.size)[: self._duals]
        chain = as_duals(seeds[:, [0, *(1 + k for k in self._model.own)]], lanes)
        sensor = self._sensor(samples)
        while sensor:
            run(space, pieces := sensor.with_lanes(chain), *arguments)
            sensor = sensor.finer(pieces.is_wanted) if results.is_unsure.any() else None
        return results

    def _sensor(self, samples: Observations) -> Sensor | None:
        space, reach = self.space, self._reach
        lo = min(samples.m[0].min(), samples.ahead[0].min()) + self.level - reach
        hi = max(samples.m[0].max(), samples.ahead[0].max()) + self.level + reach
        std_v, std_e = np.sqrt(space.disturbance[..., 0].diagonal()[[0, space.at_e]])
        is_gaussian = not any(self._model.laws)
        scale = Scale.of(lo, hi, std_v, std_e, samples.depth, is_gaussian=is_gaussian)
        return sensor_at(self._curve, scale)

    def _tangent(self, m: Array) -> tuple[Array, Array]:
        """The dual f(m) and f′(m)."""
        m = m + self._means[:, :1]
        curve, z = self._curve, m[0]
        value, slope = m * (steep := curve.slope(z)), np.empty(m.shape)
        if self._duals > 1:
            bend, *crossed = curve.slope_gradient(z)
            np.multiply(m, bend, slope)
            for k, direct, cross in zip(self._model.own, curve.gradient(z), crossed, strict=True):
                value[1 + k] += direct
                slope[1 + k] += cross
        value[0], slope[0] = curve.value(z), steep
        slope[~np.isfinite(slope)] = 0
        return value, slope

    def _swing(self) -> float:
        """What a typical innovation of v does to y."""
        step = math.sqrt(self._blocks[0][1, 0, 0, 0])
        above, below = self._curve.value(self._typical + np.array([[step], [-step]]))
        return float(np.abs(above - below).mean() / 2)

    def _needed(self) -> float:
        """The scores cancel where one noise dwarfs the other, which magnifies any error."""
        if self._is_linear or self._duals == 1:
            return self._depth
        ratio = self._swing() ** 2 / self.space.disturbance[self.space.at_e, self.space.at_e, 0]
        return depth_for(max(ratio, 1 / ratio), self._depth)

    @staticmethod
    def _faint(block: Array, size: float) -> Array:
        extra = np.zeros_like(block)
        extra[1:, 0, 0, 0] = (_FAINT * size) ** 2
        return extra


def depth_for_fitting(n: int) -> float:
    """The tails that are left out move an estimate by a few √n·exp(-depth) standard errors."""
    return max(math.log(n) / 2 + 5.5, _SHALLOWEST)


def along(
    problem: Problem,
    point: Array,
    free: FreeResponse | None,
    *,
    scores: bool,
    horizon: int = 0,
    depth: float = QUICK,
) -> Iterator[Results]:
    """The filter's results for each of the problem's blocks."""
    theta = point[: problem.system.size]
    run, last = Filter(problem.system, theta, free, scores=scores, depth=depth), -1
    for block in problem.blocks(point):
        window = problem.windows[block.number]
        rows, times = window.places()
        experiments = rows + window.experiments.start
        is_first, last = experiments != np.append(last, experiments[:-1]), experiments[-1]
        m = np.concatenate((block.m[None], block.dm))
        yield run(times, is_first, m, block.y, horizon=horizon)


def log_densities(system: System, theta: Array, m: Array, y: Array) -> Array:
    """log p(y(t) | the past) for one experiment, and NaN where y is missing."""
    times = np.flatnonzero(~np.isnan(y))
    log = np.full(len(y), np.nan)
    if len(times):
        run = Filter(system, theta, depth=DEEPEST)
        log[times] = run(times, times == times[0], m[None, times], y[times]).log_density[0]
    if np.isnan(log[times]).any():
        raise SymwienerError(UNDEFINED)
    return log
