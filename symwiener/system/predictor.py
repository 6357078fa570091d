"""The law of each output given m and the outputs before it: the filter of the 2018 paper."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.laws import Uniform
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array, Indices, at_trial_points
from symwiener.numeric.filtering import decay_time
from symwiener.numeric.likelihood.curve import Curve
from symwiener.numeric.predictor.arguments import (
    FINE,
    LAW_CODES,
    MOST_COMPONENTS,
    QUICK,
    Mixture,
    Piecewise,
    Precision,
    Results,
    Samples,
    StateSpace,
    Workspace,
)
from symwiener.numeric.predictor.piecewise import in_pieces
from symwiener.system.compiled import System
from symwiener.system.density import require_density
from symwiener.system.dynamics import Coefficients
from symwiener.system.problem import Problem
from symwiener.system.sensor_curve import SensorCurve
from symwiener.system.state_space import companion, noise_filter, side_by_side

UNDEFINED = (
    "The filter cannot be evaluated here: there is no noise, or within the reach of v the "
    "sensor overflows or has thousands of steps or turns. Check the sizes of v and e, and the "
    "sensor's parameters, or use method='qef'."
)
_SLIVER = 0.03  # a uniform e, beside the effect of v, that could fall between the nodes
_FAINT = 1e-6  # of the other noise at the output: stands in for a noise that is absent
_MAX_AMPLIFICATION = 300.0  # of the quick rule's error by a score
_REACH = 16.0  # deviations of v that the sensor's pieces cover at first
_WIDENINGS = 5
_NO_PIECES = Piecewise(np.zeros(2), np.zeros((1, 1, 1)), np.zeros(1), np.zeros((2, 1)))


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
        curve = SensorCurve(model.sensor, tuple(system.symbols[k] for k in self.own))
        # Most steps of a fit leave the sensor as it was, so its pieces can serve again.
        self.curve = lru_cache(maxsize=2)(curve)
        self.pieces = lru_cache(maxsize=4)(in_pieces)


predictor_of = lru_cache(maxsize=64)(Predictor)


class Filter:
    """One pass over samples in time order, at one θ. With `scores`, results have ∂/∂θ below."""

    def __init__(
        self,
        system: System,
        theta: Array,
        free: FreeResponse | None = None,
        *,
        scores: bool = False,
        precision: Precision | None = None,
    ) -> None:
        self._model = model = predictor_of(system)
        self._theta, self._free, self._precision = theta, free, precision
        self._duals = 1 + system.size * scores
        self._means = model.means(theta)[: self._duals]
        self._curve: Curve = model.curve(tuple(theta[model.own]))
        self._blocks = [one(theta)[:, : self._duals] for one in model.filters]
        self._deviations = [math.sqrt(abs(block[2, 0, 0, 0])) for block in self._blocks]
        self._reach = _REACH * (self._deviations[0] + (free.deviation if free else 0))
        self._reach *= _REACH if system.model.v.drifts else 1
        self._is_linear = not model.laws[1] and (
            not self._deviations[0] or (model.is_straight and not model.laws[0])
        )
        self._typical = np.zeros(1)  # values of m, once there are samples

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
        m = m[: self._duals] + self._means[:, :1]
        ahead = m if ahead is None else ahead[: self._duals] + self._means[:, :1]
        outputs = np.eye(self._duals, 1) * np.nan_to_num(y) - self._means[:, 1:]
        outputs[0, np.isnan(y)] = np.nan
        self._typical, level = m[0, :: 1 + len(y) // 32], self._means[:, 1:]
        if self._is_linear:
            (sensed, m), (expected, ahead) = self._tangent(m), self._tangent(ahead)
            outputs, level = outputs - sensed, level + expected
        m, outputs, ahead = (np.ascontiguousarray(one) for one in (m, outputs, ahead))
        wanted = np.array(probabilities, float)
        samples = Samples(np.ascontiguousarray(times), is_first, m, outputs, ahead, horizon, wanted)
        results = self._run(samples, remember)
        if self._is_linear:
            for row, probability in zip(results.quantiles, probabilities, strict=True):
                deviate = NormalDist().inv_cdf(probability)
                row[:] = results.mean[0] + deviate * np.sqrt(results.variance[0])
        if horizon:
            results.mean[:] += level
            results.quantiles[:] += level[0]
        return results

    @cached_property
    def space(self) -> StateSpace:
        """Built at the first samples, which give the scale of a noise that must be faint."""
        (v, e), free, laws = self._blocks, self._free, self._model.laws
        has_faint_e = not (self._is_linear or self._deviations[1])
        if has_faint_e:
            e = e + self._faint(e, self._swing() or 1.0)
        if not (self._is_linear or self._deviations[0]):
            v = v + self._faint(v, np.abs(self._typical).max() or 1.0)
        blocks = [v, e]
        if free:
            poles = self._model.system.dynamics.free_poles(self._theta, free.step, free.order)
            blocks.append(np.zeros((3, self._duals, free.order, free.order)))
            blocks[2][0] = companion(poles[: self._duals, 1:])
            blocks[2][2, 0] = free.deviation**2 * np.eye(free.order)
        transition, disturbance, initial = side_by_side(blocks)
        at_e, (start, faded) = v.shape[-1], free[1:3] if free else (0, 0)
        sizes = at_e, at_e + e.shape[-1], start, faded
        flags = self._is_linear, has_faint_e
        is_sliver = isinstance(self._model.system.model.e, Uniform) and (
            self._deviations[1] < _SLIVER * self._swing()
        )
        law_e = 0 if is_sliver else laws[1]
        return StateSpace(transition, disturbance, initial, *sizes, laws[0], law_e, *flags)

    @property
    def level(self) -> float:
        """The mean of v."""
        return self._means.item(0, 0)

    @cached_property
    def _storage(self) -> tuple[Mixture, Mixture, Workspace]:
        shape = self._duals, self.space.initial.shape[-1]
        return Mixture.empty(*shape), Mixture.empty(*shape), Workspace.empty(*shape)

    def _run(self, samples: Samples, remember: bool) -> Results:
        """Again on more of the sensor, if an outlier or a drift takes v past the end of it."""
        from symwiener.numeric.predictor.forward import run

        (belief, spare, work), count = self._storage, len(samples.times)
        states, forecast, kept = (
            belief.cov.shape[-1],
            count * (samples.horizon > 0),
            count * remember,
        )
        results = Results(
            np.full((self._duals, count), np.nan),
            np.full((self._duals, forecast), np.nan),
            np.full((self._duals, forecast), np.nan),
            np.full((len(samples.probabilities), forecast), np.nan),
            np.zeros(kept, np.intp),
            np.zeros((kept, 1 + states, MOST_COMPONENTS)),
            np.zeros((kept, states, states)),
        )
        parts = [one[..., : belief.sizes[0]] for one in belief[:2]] + list(belief[2:])
        before, precision = [one.copy() for one in parts], self._precision or self._needed()
        for sensor in [_NO_PIECES] if self._is_linear else self._sensors(samples):
            for part, saved in zip(parts, before, strict=True):
                part[:] = saved
            work.flags[0] = 0
            run(belief, spare, self.space, sensor, precision, samples, results, work)
            if not work.flags[0]:
                break
        return results

    def _sensors(self, samples: Samples) -> Iterator[Piecewise]:
        """Ever wider ones. Their limits are rounded, so that they recur while a fit moves m."""
        lo = min(samples.m[0].min(), samples.ahead[0].min())
        hi = max(samples.m[0].max(), samples.ahead[0].max())
        if not math.isfinite(hi - lo + self._reach):
            return
        step = math.sqrt(self.space.disturbance[0, 0, 0])
        core = _rounded((hi - lo) / 2 + min(self._reach, _REACH * step) / 2 + 1e-9 * abs(hi))
        middle = core / 2 * round((lo + hi) / core)
        for widening in range(_WIDENINGS):
            reach = _rounded(core + self._reach) * 8**widening
            if (pieces := self._model.pieces(self._curve, middle, core, reach)) is None:
                return
            if self._duals == 1 or not self._model.own:
                coefficients, velocities = pieces.coefficients[:, :1], pieces.velocities[:, :1]
            else:
                chain = np.eye(self._duals)[:, [0, *(1 + k for k in self._model.own)]]
                coefficients, velocities = chain @ pieces.coefficients, pieces.velocities @ chain.T
                velocities[:, 0] = velocities.any(1)
            coefficients, velocities = map(np.ascontiguousarray, (coefficients, velocities))
            yield pieces._replace(coefficients=coefficients, velocities=velocities)

    def _tangent(self, m: Array) -> tuple[Array, Array]:
        """The dual f(m) and f′(m)."""
        curve, z = self._curve, m[0]
        value, slope = m * curve.slope(z), np.zeros_like(m)
        if self._duals > 1:
            bend, *crossed = curve.slope_gradient(z)
            slope = m * bend
            for k, direct, cross in zip(self._model.own, curve.gradient(z), crossed, strict=True):
                value[1 + k] += direct
                slope[1 + k] += cross
        value[0], slope[0] = curve.value(z), curve.slope(z)
        return value, np.nan_to_num(slope, posinf=0, neginf=0)

    def _swing(self) -> float:
        """What a typical innovation of v does to y."""
        step = math.sqrt(self._blocks[0][1, 0, 0, 0])
        above, below = self._curve.value(self._typical + np.array([[step], [-step]]))
        return float(np.abs(above - below).mean() / 2)

    def _needed(self) -> Precision:
        """The scores cancel where one noise dwarfs the other, which magnifies any error."""
        if self._is_linear or self._duals == 1:
            return QUICK
        ratio = self._swing() ** 2 / self.space.disturbance[0, self.space.at_e, self.space.at_e]
        return QUICK if 1 / _MAX_AMPLIFICATION < ratio < _MAX_AMPLIFICATION else FINE

    @staticmethod
    def _faint(block: Array, size: float) -> Array:
        extra = np.zeros_like(block)
        extra[1:, 0, 0, 0] = (_FAINT * size) ** 2
        return extra


def along(
    problem: Problem, point: Array, free: FreeResponse | None, *, scores: bool, horizon: int = 0
) -> Iterator[Results]:
    """The filter's results for each of the problem's blocks."""
    run, last = Filter(problem.system, point[: problem.system.size], free, scores=scores), -1
    for block in problem.blocks(point):
        window = problem.windows[block.number]
        rows, times = window.places()
        experiments = rows + window.experiments.start
        is_first, last = np.diff(experiments, prepend=last) != 0, experiments[-1]
        yield run(times, is_first, np.vstack((block.m, block.dm)), block.y, horizon=horizon)


def log_densities(system: System, theta: Array, m: Array, y: Array) -> Array:
    """log p(y(t) | the past) for one experiment, and NaN where y is missing."""
    times = np.flatnonzero(~np.isnan(y))
    log = np.full(len(y), np.nan)
    if len(times):
        run = Filter(system, theta, precision=FINE)
        log[times] = run(times, times == times[0], m[None, times], y[times]).log_density[0]
    if np.isnan(log[times]).any():
        raise SymwienerError(UNDEFINED)
    return log


def _rounded(size: float) -> float:
    return 2.0 ** math.frexp(size)[1]
