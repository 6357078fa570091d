"""Starts for a noise filter in s, whose parameters are in the user's unit of time.

They are set so that its poles lie at some rate beside the sampling rate, and then the noise is
given the variance that it should have.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache

import numpy as np
import sympy as sp

from symwiener.fitting.coordinates.space import Space
from symwiener.model.continuous import ContinuousTransfer
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.dynamics import Coefficients
from symwiener.system.state_space import noise_filter

_RATES = (0.5, 1.5, 0.15, 0.03)  # per sample: poles at 0.6, 0.2, 0.86 and 0.97
_APART = 2.0  # the ratio between successive roots, since equal ones could never part
_STEPS = 8  # of Newton's method in log θ, which needs one where the coefficients are monomials


class _TimedFilter:
    def __init__(self, system: System, stated: Law, sampled: Law) -> None:
        transfer = ContinuousTransfer.of(stated.filter)
        zeros = transfer.numerator[[c != 0 for c in transfer.numerator].index(True) :]
        sections = [one for one in dict.fromkeys((*transfer.sections, zeros)) if len(one) > 1]
        monic = [sp.cancel(c / one[-1]) for one in sections for c in one[:-1]]
        self._system, self._degrees = system, [len(one) - 1 for one in sections]
        self._monic = Coefficients(system.symbols, monic)
        self._state = noise_filter(sampled, system.symbols)
        own = [k for k in system.indices_in([sampled.var, sampled.filter]) if k in system.noise]
        self.shapes = [k for k in system.indices_in(monic) if k in own]
        self.sizes = [k for k in own if k not in self.shapes]

    def variance(self, theta: Array) -> Array:
        """The dual variance of the noise, or of the steps of a drift."""
        return self._state(theta)[2, :, 0, :1]

    def at_rate(self, theta: Array, rate: float, held: Collection[int] = ()) -> Array:
        targets, root = [], rate / (self._system.dt or 1.0)
        for degree in self._degrees:
            roots = -root * _APART ** np.arange(degree)
            pair = [1, root, root**2]  # half damped, and so between ringing and two lags
            targets += list(pair if degree == 2 else np.poly(roots))[:0:-1]
            root *= _APART**degree
        return _solved(self._monic, targets, theta, [k for k in self.shapes if k not in held])

    def with_variance(self, theta: Array, variance: float, held: Collection[int] = ()) -> Array:
        return _solved(self.variance, [variance], theta, [k for k in self.sizes if k not in held])


@lru_cache(maxsize=256)
def _filters(system: System) -> dict[int, _TimedFilter]:
    """0 for v and 1 for e."""
    laws = (system.stated.v, system.model.v), (system.stated.e, system.model.e)
    return {k: _TimedFilter(system, *pair) for k, pair in enumerate(laws) if pair[0].is_continuous}


def in_shift(system: System) -> Iterator[int]:
    """The colours of the filters in q."""
    timed = [k for one in _filters(system).values() for k in (*one.shapes, *one.sizes)]
    return (index for index in system.colours if index not in timed)


def with_time_scales(
    system: System, theta: Array, variances: Sequence[float], *, fitted: bool
) -> Array:
    """With these variances of v and e. Until the signal is `fitted`, the poles are guessed too."""
    for number, one in _filters(system).items():
        theta = one.with_variance(
            theta if fitted else one.at_rate(theta, _RATES[0]), variances[number]
        )
    return theta


def likeliest_time_scales(
    space: Space, theta: Array, given: Collection[int], cost: Callable[[Array], float]
) -> Array:
    """The best of a few rates for each filter in turn, at the same variance."""
    for one in _filters(space.system).values():
        variance = one.variance(theta).item(0)
        moved = (one.at_rate(theta, rate, given) for rate in _RATES if one.shapes)
        trials = (space.clip(one.with_variance(trial, variance, given)) for trial in moved)
        theta = min(filter(space.holds, (theta, *trials)), key=cost, default=theta)
    return theta


def _solved(
    dual: Callable[[Array], Array], targets: Sequence[float], theta: Array, free: list[int]
) -> Array:
    """θ with positive values for the `free` parameters, at which the function is nearest."""
    theta = theta.copy()
    theta[free] = np.where(theta[free] > 0, theta[free], 1.0)
    for _ in range(_STEPS if free else 0):
        table = dual(theta)
        gap, slopes = np.log(np.abs(targets / table[0])), table[1:][free] / table[0]
        if not (np.isfinite(gap).all() and np.isfinite(slopes).all()):
            break
        step = np.linalg.lstsq(slopes.T * theta[free], gap)[0]
        theta[free] *= np.exp(step)
        if np.abs(step).max() < 1e-3:
            break
    return theta
