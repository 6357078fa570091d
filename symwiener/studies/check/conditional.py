"""The forms of one sample, found again from their definitions and the raw sensor.

Each form is the mean of some statistic of y, so a quadrature rule and a simulation both give it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import mpmath
import numpy as np
import sympy
from numpy.polynomial.legendre import leggauss

from symwiener.forms.compile import compile_function
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtered_noise import FilteredNoise
from symwiener.numeric.filtering import impulse_response
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.symbolic.calculus import pointwise
from symwiener.symbolic.pieces import split
from symwiener.system.noise import Noise
from symwiener.system.simulation import Simulator

DRAWS = 400_000
TAIL_COST = 200.0  # the rules reach to where the density has fallen by exp(-TAIL_COST)
MAX_CELLS = 2000  # the steps of a finer quantiser do not show
RATIOS = ("kappa", "gamma", "gamma_no_skew")  # these have no unit
# First derivatives to fourth order: from both sides, and from one, which differs at a kink.
CENTRAL = {-2: 1 / 12, -1: -8 / 12, 1: 8 / 12, 2: -1 / 12}
FORWARD = {0: -25 / 12, 1: 4.0, 2: -3.0, 3: 4 / 3, 4: -1 / 4}

NoisyCurve = Callable[[float, Array], Array]  # f(m + v), or an approximation to it


@dataclass(frozen=True)
class Reference:
    value: Array
    error: Array


def mean_of(draws: Array) -> Reference:
    return Reference(draws.mean(axis=0), draws.std(axis=0, ddof=1) / math.sqrt(len(draws)))


def sample_estimates(
    simulator: Simulator, m: float, rng: np.random.Generator
) -> dict[str, tuple[Reference, Reference]]:
    """For each form, its value by quadrature and by simulation."""
    fine, coarse = _Definitions(simulator, m, 96, CENTRAL), _Definitions(simulator, m, 59, FORWARD)
    v, e = (source.draw(rng, DRAWS) for source in (simulator.v, simulator.e))
    with np.errstate(divide="ignore", invalid="ignore"):  # γ is 0/0 at zero information
        exact, rough, drawn = fine.averages(), coarse.averages(), fine.statistics(v, e)
    found = {}
    for name, (mean, spread) in exact.items():
        # A sample tends to miss a heavy tail, and then its own spread is too small.
        error = max(spread, drawn[name].std()) / math.sqrt(DRAWS)
        rounding = 1e-12 * (spread + (name in RATIOS))
        numerical = Reference(mean, abs(mean - rough[name][0]) + rounding)
        found[name] = numerical, Reference(drawn[name].mean(), error + numerical.error)
    return found


class _Definitions:
    """Fixed Gauss-Legendre panels over v and e, and finite differences in m."""

    def __init__(self, simulator: Simulator, m: float, panels: int, stencil: dict[int, float]):
        self.simulator, self.m, self.panels, self.stencil = simulator, m, panels, stencil
        self.symbols = tuple(map(sympy.Symbol, simulator.model.parameters))
        self.e = _nodes(simulator.e, 16, np.zeros(0))
        values = dict(zip(self.symbols, simulator.theta, strict=True))
        sensor = pointwise(simulator.model.sensor).subs(values)
        self.precise = sympy.lambdify(x, sensor, "mpmath")
        self.compiled = compile_function((x, *self.symbols), (simulator.model.sensor,))
        pieces = split(simulator.model.sensor)
        grid = (pieces.lattice.origin, pieces.lattice.step) if pieces.lattice else ()
        self.edges = np.array(compile_function(self.symbols, pieces.edges)(*simulator.theta))
        self.step = 1e-3 * (float(np.linalg.norm(_taps(simulator.v))) or 1.0)
        if grid:
            origin, width = compile_function(self.symbols, grid)(*simulator.theta)
            cells = np.round((m - origin) / width) + np.arange(-MAX_CELLS, MAX_CELLS)
            self.edges = np.append(self.edges, origin + width * cells)
            self.step = min(self.step, width / 100)

    def averages(self) -> dict[str, tuple[Array, Array]]:
        """The mean and the standard deviation of each statistic."""
        (v, v_weights), (e, e_weights) = self._v(self.m), self.e
        found = {}
        for name, values in self.statistics(v[:, None], e).items():
            mean = v_weights @ values @ e_weights
            found[name] = mean, np.sqrt(abs(v_weights @ (values - mean) ** 2 @ e_weights))
        return found

    def statistics(self, v: Array, e: Array) -> dict[str, Array]:
        y, error, C, (location, spread), hessian = self._fit(self._sensor, v, e)
        information = location**2 / C + spread**2 / (2 * C**2)
        scores = location * error / C, spread * (error**2 - C) / (2 * C**2)
        return {
            "mean": y,
            "variance": error**2,
            "third_moment": error**2 * error,
            "fourth_moment": (error**2) ** 2,
            "fim": hessian,
            "fim_taylor1": self._fit(self._taylor(1), v, e)[-1],
            "fim_taylor2": self._fit(self._taylor(2), v, e)[-1],
            "kappa": (error**2 / C - 1) ** 2 / 2,
            "gamma": (scores[0] + scores[1]) ** 2 / information,
            "gamma_no_skew": (scores[0] ** 2 + scores[1] ** 2) / information,
            "predictor": y,
        }

    def _fit(self, f: NoisyCurve, v: Array, e: Array) -> tuple[Array, Array, Array, Array, Array]:
        """y, ε, C, (μ′, C′), and the Hessian of (ε²/C + log C)/2 less its zero-mean terms in f″."""
        mean, C = self._moments(f, self.m)
        shifted = (w * self._moments(f, self.m + k * self.step) for k, w in self.stencil.items())
        slopes = np.sum(list(shifted), axis=0) / self.step
        y = f(self.m, v) + e
        error = y - mean
        hessian = (slopes[0] + slopes[1] * error / C) ** 2 / C - (slopes[1] / C) ** 2 / 2
        return y, error, C, slopes, hessian

    def _moments(self, f: NoisyCurve, m: float) -> Array:
        (v, v_weights), (e, e_weights) = self._v(m), self.e
        z, e_mean = f(m, v), self.simulator.e.mean
        mean = v_weights @ z
        variance = v_weights @ (z - mean) ** 2 + e_weights @ (e - e_mean) ** 2
        return np.array([mean + e_mean, variance])

    def _sensor(self, m: float, v: Array) -> Array:
        return np.broadcast_to(self.compiled(m + v, *self.simulator.theta)[0], v.shape)

    def _taylor(self, order: int) -> NoisyCurve:
        def polynomial(m: float, v: Array) -> Array:
            centre = self.simulator.v.mean
            series = _taylor_series(self.precise, m + centre, order)
            return np.polyval(np.array(series[::-1]), v - centre).astype(float)

        return polynomial

    def _v(self, m: float) -> tuple[Array, Array]:
        return _nodes(self.simulator.v, self.panels, self.edges - m)


def _taylor_series(f: Callable[..., mpmath.mpf], at: float, order: int) -> list[float]:
    with mpmath.workdps(30):
        return [float(c) for c in mpmath.taylor(f, mpmath.mpf(at), order, direction=1, chop=False)]


def _taps(source: Noise) -> Array:
    return impulse_response(source.numerator, source.denominator, source.warm_up + 1)


def _nodes(source: Noise, panels: int, edges: Array) -> tuple[Array, Array]:
    """Points and weights for one sample of a noise, with panels that end at the given edges."""
    taps, name = _taps(source), source.law.name
    std, law = np.linalg.norm(taps), UNIT_LAWS[name]
    if std == 0:
        return np.array([source.mean]), np.ones(1)
    if not (source.law.is_gaussian or source.law.is_white):
        filtered = FilteredNoise(taps, name, 512)
        return source.mean + filtered.nodes, filtered.weights()
    if law.density is None:
        return source.mean + std * np.array(law.atoms), np.full(2, 0.5)
    reach = float(law.density.reach(np.array(TAIL_COST)))
    graded = np.linspace(0, 1, panels) ** 2 * reach
    kinks = np.clip((edges - source.mean) / std, -reach, reach)
    cuts = np.union1d(np.append(graded, -graded), kinks)
    nodes, weights = leggauss(8)
    half = np.diff(cuts)[:, None] / 2
    points = (cuts[:-1, None] + half * (1 + nodes)).ravel()
    weights = (half * weights).ravel() * np.exp(law.density.log(points))
    return source.mean + std * points, weights / weights.sum()
