"""Checks on the way from m to y: the sensor's shape, a converter's rails, and what went missing."""

import numpy as np
import scipy  # which loads `special` on first use

from symwiener.fitting.checks.diagnosis import Check
from symwiener.numeric.arrays import Array
from symwiener.numeric.long_run import with_colour
from symwiener.numeric.residual_tests import ChiSquare
from symwiener.numeric.sandwich import invert
from symwiener.system.block import jet
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.residuals import ErrorTests, Linearised, unexplained

_KNOTS = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])  # quantiles of m
_LEAST = 10  # samples beyond the outer ones
_SPANNED = 0.01  # of a direction, which the model's own parameters then stand for
_LEVELS = 8  # of y, next to an extreme


def sensor_shape(fit: Linearised, tests: ErrorTests, leverage: float) -> Check:
    """Neyman's C(α) test for a linear spline in m, added to the mean of y.

    A larger σᵥ would round a corner into almost any curve, so the squared errors hold it in place.
    """
    share = min(_LEAST / len(fit.m), 0.5)
    knots = np.unique(np.quantile(fit.m, [0, *_KNOTS.clip(share, 1 - share), 1]))
    hats = np.array([np.interp(fit.m, knots, one) for one in np.eye(len(knots))]) / fit.deviation
    hats /= np.linalg.norm(hats, axis=1, keepdims=True) + 1e-300
    squares = fit.scaled**2 / tests.ratio - fit.share
    spread = squares.std() + 1e-300
    gradient = np.hstack((fit.gradient, fit.d_variance * (np.sqrt(tests.ratio) / spread)))
    hats = unexplained(np.hstack((hats, 0 * hats)), gradient)
    _, sizes, directions = np.linalg.svd(np.nan_to_num(hats), full_matrices=False)
    on_errors, on_squares = np.hsplit(directions[sizes > _SPANNED], 2)
    terms = on_errors * fit.scaled / np.sqrt(tests.ratio) + on_squares * squares / spread
    # Skewed errors fool their own squares on one side, and the model's variance on the other.
    loadings = on_errors * np.sqrt(fit.share)
    modelled = loadings.dot(loadings.T) + on_squares.dot(on_squares.T)
    meat, score = (terms.dot(terms.T) + modelled) / 2, terms.sum(1)
    # Behind a curved sensor, fitted states leave a bias of up to a third of their mean leverage.
    meat += np.eye(len(meat)) * len(fit.m) * (leverage / 3) ** 2
    if not tests.are_white:
        meat = with_colour(meat, [(loadings, fit.scaled), (on_squares, squares)])
    test = ChiSquare(score.dot(invert(meat).matrix).dot(score), len(score))
    return Check.chi_square("sensor shape", test, applied=not tests.are_rounding)


def rails(system: System, theta: Array, m: Array, y: Array) -> Check:
    """Outputs piled at an extreme, beyond both the next levels of y and what the model expects."""
    levels, counts = np.unique(y, return_counts=True)
    mean, variance = jet(moments_of(system).values(m, *theta), len(m))
    found = []
    for side in (slice(_LEVELS + 1), slice(None, -_LEVELS - 2, -1)):
        (rail, *_), (pile, *others) = levels[side], counts[side].tolist()
        spacing = float(np.median(np.abs(np.diff(levels[side])))) if others else 0.0
        if pile == 1 or _is_flat_at(system, theta, m, rail, spacing):
            found.append((1.0, rail))
            continue
        ends = (rail - mean + np.array([[-0.5], [0.5]]) * spacing) / np.sqrt(variance + 1e-300)
        # Doubled, since the normal law is only a rough guide to the tails of y.
        expected = 2 * np.diff(scipy.special.ndtr(ends), axis=0).sum()
        among_levels = scipy.special.bdtrc(pile - 1, pile + sum(others), 1 / (1 + len(others)))
        found.append((max(among_levels, scipy.special.pdtrc(pile - 2, expected)), rail))
    p_value, rail = min(found)
    return Check.of("rail", rail, min(2 * p_value, 1.0))


def missing_at_extremes(mean: Array, is_missing: np.ndarray) -> Check:
    """Fisher's combination of how far out each gap lies, among the predicted outputs."""
    ordered = np.sort(mean)
    ranks = sum(ordered.searchsorted(mean[is_missing], side) for side in ("left", "right"))
    gaps = np.cumsum(np.diff(np.flatnonzero(is_missing), prepend=-2) > 1) - 1
    places = np.bincount(gaps, ranks) / np.bincount(gaps) / (2 * len(mean))
    statistic = -2 * np.log(2 * np.minimum(places, 1 - places)).sum()
    return Check.chi_square("missing at extremes", ChiSquare(statistic, 2 * len(places)))


def _is_flat_at(system: System, theta: Array, m: Array, rail: float, spacing: float) -> bool:
    """Whether the sensor itself holds y at this level, over a twentieth of the range of z."""
    reach = 4 * np.sqrt(system.compile(system.model.v.var)(0.0, *theta)[0])
    z = np.linspace(m.min() - reach, m.max() + reach, 200)
    return bool(np.mean(np.abs(system.sensor(z, *theta)[0] - rail) <= spacing / 2) > 0.05)
