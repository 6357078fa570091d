"""Any sensor as polynomial pieces, so that a compiled kernel can read it as data."""

from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from symwiener.numeric.arrays import EPSILON, Array
from symwiener.numeric.likelihood.curve import Curve
from symwiener.numeric.likelihood.edges import both_sides
from symwiener.numeric.predictor.arguments import Piecewise

MOST_PIECES = 2**16
_TERMS = 14
_TOLERANCE = 1e-11  # of the largest |f| in a piece
_HALVINGS = 36  # which grade the pieces towards a cusp
_LARGEST = 1e100
_GRADING = 8.0 ** np.arange(20)  # so that rounding far out does not reach the middle
_PLACES = chebyshev.chebpts1(_TERMS)


def in_pieces(curve: Curve, middle: float, core: float, reach: float) -> Piecewise | None:
    """f within `reach` of the middle, and its gradient. None if it needs too many pieces.

    The dual axis has a row for each of the sensor's parameters. Most samples are within `core`.
    """
    steps = np.append(core * _GRADING[core * _GRADING < reach], reach)
    cuts, edges, velocities = middle + np.append(-steps, steps), np.empty(0), np.empty((0, 0))
    if curve.edges is not None:
        span = np.array([[middle - reach], [middle + reach]])
        listed = curve.edges.within(span[0], span[1], MOST_PIECES // 2)
        if listed.step.any():
            return None
        edges, velocities = listed.z, listed.gradient
    cuts = np.union1d(cuts, edges)
    lo, hi, found = cuts[:-1], cuts[1:], []
    floor = 1e-3 * np.median(np.abs(_values(curve, middle + core * _PLACES)))
    for halvings in range(_HALVINGS + 1):
        values = _values(curve, z := _places(lo, hi))
        series = values.dot(_to_series())
        rounding = 16 * EPSILON * np.abs(z[:, 0]) * np.ptp(values, axis=1) / (hi - lo)
        allowed = _TOLERANCE * (np.abs(values).max(1) + floor) + rounding
        is_open = (np.abs(series[:, -3:]).max(1) > allowed) & (halvings < _HALVINGS)
        found.append(lo[~is_open])
        if not is_open.any():
            break
        if 2 * is_open.sum() + sum(map(len, found)) > MOST_PIECES:
            return None
        lo, hi = lo[is_open], hi[is_open]
        lo, hi = np.append(lo, (lo + hi) / 2), np.append((lo + hi) / 2, hi)
    ends = np.unique(np.concatenate([*found, cuts[-1:]]))
    coefficients = _coefficients(curve, ends)
    if not np.isfinite(coefficients[:, 0]).all():
        return None
    powers = np.arange(coefficients.shape[2])
    bends = np.abs(coefficients[:, 0]).dot(powers * (powers - 1)) * (2 / np.diff(ends)) ** 2
    moves = np.zeros((len(ends), 1 + curve.size))
    if velocities.size:
        left, right = (curve.value(side) for side in both_sides(edges, core))
        jumps = np.abs(left - right) > 1e-9 * (np.abs(left) + np.abs(right) + floor)
        moves[ends.searchsorted(edges[jumps]), 1:] = velocities[:, jumps].T
    return Piecewise(ends, np.nan_to_num(coefficients), bends, moves)


def _coefficients(curve: Curve, ends: Array) -> Array:
    z = _places(ends[:-1], ends[1:])
    values = np.stack([_values(curve, z), *curve.gradient(z)], 1)
    series = values.dot(_to_series())
    series[np.abs(series) < 32 * EPSILON * np.abs(values).max(2, keepdims=True)] = 0
    terms = 1 + int(np.flatnonzero(series.any((0, 1))).max(initial=0))
    return series[..., :terms].dot(_to_powers()[:terms, :terms])


def _values(curve: Curve, z: Array) -> Array:
    return np.clip(curve.value(z), -_LARGEST, _LARGEST)


def _places(lo: Array, hi: Array) -> Array:
    return ((lo + hi) / 2)[:, None] + ((hi - lo) / 2)[:, None] * _PLACES


@cache
def _to_series() -> Array:
    """From values at the places to Chebyshev's coefficients."""
    return np.linalg.inv(chebyshev.chebvander(_PLACES, _TERMS - 1)).T.astype(float)


@cache
def _to_powers() -> Array:
    rows = map(chebyshev.cheb2poly, np.eye(_TERMS))
    return np.array([np.pad(row, (0, _TERMS - len(row))) for row in rows])
