"""Quick linear models of a nonlinear record, as places to start from."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import ONE, apply_filter, delayed, stabilised
from symwiener.numeric.solver import damped_solve

_SETTLED = 0.01  # of A(1), which is small where slow poles need precise coefficients


class Shape(NamedTuple):
    """A transfer function that is known only up to its gain."""

    taps: Array
    denominator: Array
    explained: float  # its share of the power of the target
    delay: float = 0.0  # in seconds, for one in s


def linear_fit(
    u: Array, target: Array, lags: np.ndarray, denominator: Array, iterations: int = 0
) -> Shape:
    """The best taps over `denominator`, after Steiglitz and McBride's iterations have moved it."""
    order = len(denominator) - 1
    filtered = apply_filter(ONE, denominator, u) if order else u
    for _ in range(iterations if order else 0):
        outputs = lagged(apply_filter(ONE, denominator, target), np.arange(order + 1))
        regressors = np.concatenate((-outputs[1:], lagged(filtered, lags)))
        before = denominator
        denominator = stabilised(np.concatenate((ONE, _by_qr(regressors, outputs[0])[:order])))
        filtered = apply_filter(ONE, denominator, u)
        if np.abs(denominator - before).max() < _SETTLED * abs(denominator.sum()):
            break
    taps, explained = regress(lagged(filtered, lags), target)
    return Shape(taps, denominator, explained)


def curved_signal(u: Array, target: Array, lags: np.ndarray, pole: float = 0.0) -> Array:
    """The filtered input along which the target curves most: Li's principal Hessian direction.

    An even sensor has no linear approximation, but it has this.
    """
    filtered = apply_filter(ONE, np.array([1, -pole]), u) if pole else u
    regressors = lagged(filtered, lags)
    power, axes = np.linalg.eigh(regressors @ regressors.T)
    kept = power > 1e-4 * power[-1]
    white = (axes[:, kept] / np.sqrt(power[kept])).T @ regressors
    if not len(white):
        return u
    curvature, directions = np.linalg.eigh((white * target) @ white.T)
    return directions[:, np.abs(curvature).argmax()] @ white


def regress(regressors: Array, target: Array) -> tuple[Array, float]:
    """Least squares on the rows of `regressors`, and the share of the target that it explains."""
    moment = regressors.dot(target)
    coefficients = damped_solve(regressors.dot(regressors.T), moment)
    return coefficients, float(coefficients.dot(moment) / (target.dot(target) + 1e-300))


def _by_qr(regressors: Array, target: Array) -> Array:
    """Behind slow poles the regressors are too nearly collinear for the normal equations."""
    scale = np.sqrt(np.vecdot(regressors, regressors)) + 1e-300
    if not np.isfinite(scale).all():
        return np.zeros(len(scale))
    return np.linalg.lstsq(regressors.T / scale, target, 1e-12)[0] / scale


def random_denominator(rng: np.random.Generator, order: int) -> Array:
    """Stable poles, real or in pairs, and more of them slow than fast."""
    pairs = rng.integers(order // 2 + 1)
    radii = 1 - 0.04 * 20 ** rng.random(order - pairs)
    pair_poles = radii[:pairs] * np.exp(1j * np.pi * rng.random(pairs) ** 1.5)
    real_poles = radii[pairs:] * rng.choice([1, 1, -1], order - 2 * pairs)
    return np.atleast_1d(np.poly([*pair_poles, *pair_poles.conj(), *real_poles]).real)


def real_factors(denominator: Array, order: int) -> list[Array]:
    """The denominators of that order whose poles are among these."""
    factors = (np.poly(poles) for poles in combinations(np.roots(denominator), order))
    return [np.atleast_1d(factor) for factor in factors if np.isrealobj(factor)]


def lagged(signal: Array, lags: np.ndarray) -> Array:
    """A row for each lag, from rest."""
    history = int(lags[-1])
    return delayed(np.concatenate((np.zeros(history), signal)), history)[lags]
