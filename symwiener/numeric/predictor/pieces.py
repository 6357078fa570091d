"""Any sensor as polynomial pieces, fitted as closely as the noise could tell.

A piece that no polynomial fits yet is *coarse*. It is split only if some sample may need it, so the
pieces can cover every z, and a quantiser can have any number of steps.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from symwiener.numeric.arrays import EPSILON, Array, Indices, counted, joined
from symwiener.numeric.interpolation import chebyshev_points
from symwiener.numeric.predictor.curve import Curve
from symwiener.numeric.predictor.edges import VISITS, nudge, visits

TERMS = 14  # of a polynomial
_PLACES, _TO_SERIES = chebyshev_points(36)  # the terms that are left out measure the error
_SHARES = (_PLACES[:, None] + 1) / 2
_GAPS = np.diff(_SHARES, axis=0)
_GRADING = 256.0 ** np.arange(22)  # of the pieces beyond the core, out to 1e50 times its width
_LARGEST = 1e100
_WIDEST = 8.0  # σv in a piece, unless a polynomial, which can hide no bump between the places
_PARTS = 8  # into which a piece is split, unless halves will do
_LISTED = 4 * VISITS  # edges in a piece, past which it is cut only at some


class Scale(NamedTuple):
    """What the pieces must serve. It is rounded, so that it recurs while a fit moves."""

    middle: float
    core: float  # the distance from the middle within which samples are expected
    std_v: float
    std_e: float
    tolerance: float  # of f, relative to the spread of y
    run: float  # deviations along the curve, over which a few of a quantiser's steps stand for all

    @classmethod
    def of(
        cls, lo: float, hi: float, std_v: float, std_e: float, depth: float, *, is_gaussian: bool
    ) -> "Scale | None":
        """For z between `lo` and `hi`, and an integral that is good to exp(-depth)."""
        if not (hi - lo + std_e < _LARGEST and std_v > 0):
            return None
        core = _power_of_two(0.6 * (hi - lo) + 1e-9 * abs(hi))
        middle, tolerance = core / 4 * round(2 * (lo + hi) / core), math.exp(-2 - depth)
        # A polynomial follows the cusp or the end of another law only over a short run.
        run = 2.0 if is_gaussian else 0.125
        deviations = _power_of_two(std_v) / 2, _power_of_two(std_e) / 2
        return cls(middle, core, *deviations, max(tolerance, 1e-13), run)


class PieceTable(NamedTuple):
    """Along the last axis of each array."""

    lo: Array
    hi: Array
    copies: Array  # the number of a quantiser's steps that each stands for
    series: Array  # Chebyshev's coefficients of f
    ends: Array  # f there
    rounding: Array  # of those
    extremes: Array  # the least and the greatest f
    parts: Indices  # into which to split it: 1 if it is not coarse, and 0 if it is to become a run

    def take(self, chosen: Any) -> "PieceTable":
        fields: list[Any] = [np.asarray(field)[..., chosen] for field in self]
        return PieceTable(*fields)

    def count_after(self, chosen: np.ndarray) -> int:
        """About how many there would be, with these split."""
        return len(self.lo) + int(np.where(self.parts, self.parts, VISITS)[chosen].sum())

    def in_core(self, scale: Scale) -> np.ndarray:
        return np.abs((self.lo + self.hi) / 2 - scale.middle) < scale.core


def first_pieces(curve: Curve, scale: Scale) -> PieceTable:
    middle, core = scale[:2]
    parts = 1 if curve.stationary else math.ceil(2 * core / _widest(scale))
    inner = np.arange(1, parts) * (2 / parts) - 1
    cuts = middle + core * np.concatenate((-_GRADING[::-1], inner, _GRADING))
    if curve.edges is not None:
        edges = curve.edges.within(np.array([middle - core]), np.array([middle + core]), _LISTED)[1]
        cuts = np.sort(np.append(cuts, edges))
        cuts = cuts[np.append(True, np.diff(cuts) > nudge(cuts[1:], scale.std_v) / 2)]
    return _fitted(curve, scale, cuts[:-1], cuts[1:], np.ones(len(cuts) - 1))


def refined(curve: Curve, scale: Scale, pieces: PieceTable, chosen: np.ndarray) -> PieceTable:
    """With these coarse ones split."""
    runs, others = (
        pieces.take(chosen & is_run) for is_run in (pieces.parts == 0, pieces.parts > 0)
    )
    spans = [_split(curve, scale, others)]
    if runs.lo.size:
        spans.append(_visited(curve, scale, runs))
    whole = joined([pieces.take(~chosen), _fitted(curve, scale, *joined(spans))])
    return whole.take(whole.lo.argsort(kind="stable"))


def gradient_series(curve: Curve, scale: Scale, pieces: PieceTable) -> Array:
    """As (the sensor's parameters, terms, pieces)."""
    values = np.nan_to_num(curve.gradient(_places(curve, scale, pieces.lo, pieces.hi)))
    series = _TO_SERIES[:TERMS] @ values
    return series * (np.abs(series) > 32 * EPSILON * np.abs(values).max(1, keepdims=True))


def _fitted(curve: Curve, scale: Scale, lo: Array, hi: Array, copies: Array) -> PieceTable:
    z, width = _places(curve, scale, lo, hi), hi - lo
    f = np.minimum(np.maximum(curve.value(z), -_LARGEST), _LARGEST)
    series, sizes = _TO_SERIES.dot(f - f[0]), np.abs(f)
    series[0] += f[0]
    slopes = (f[1:] - f[:-1]) / _GAPS / width
    is_monotone = slopes.min(0) * slopes.max(0) >= 0
    slopes, spectrum, largest = np.abs(slopes), np.abs(series), sizes.max(0)
    error = 2 * np.maximum(spectrum[TERMS:].max(0), EPSILON * largest)
    allowed = scale.tolerance * (scale.std_e + scale.std_v * slopes.min(0) * is_monotone)
    allowed += 64 * EPSILON * (sizes[1:] + np.abs(z[1:]) * slopes).min(0)
    # A tail that does not fall is a cusp, or else noise from terms that cancel in f.
    is_stalled = error < 20 * spectrum[-TERMS // 2 :].max(0)
    distance = np.maximum(lo - scale.middle, scale.middle - hi)
    is_noise = is_stalled & (32 * EPSILON * largest < error) & (error < _noise(curve, scale))
    is_exact = (error <= allowed) | is_noise
    if not curve.stationary:
        is_exact &= width <= 1.01 * _widest(scale) + np.maximum(distance - scale.core, 0)
    parts = np.where(is_exact, 1, np.where(is_stalled | (error > 1e4 * allowed), _PARTS, 2))
    low, high = np.fmin.reduce(f), np.fmax.reduce(f)
    if curve.edges is not None:
        parts = _parts_at_edges(curve, scale, lo, hi, high - low, error, parts)
    parts[(width < 1e-13 * (np.abs(lo) + scale.std_v)) | (sizes.min(0) > _LARGEST / 1e10)] = 1
    margin = (high - low) / 8 * ~is_monotone
    series = series[:TERMS]
    series[1:] *= spectrum[1:TERMS] > error
    ends, outer = f[:: len(f) - 1], slopes[:: len(slopes) - 1]
    rounding = 16 * EPSILON * np.abs(ends) + 2 * nudge(z[:: len(z) - 1], scale.std_v) * outer
    extremes = np.array([low - margin, high + margin])
    return PieceTable(lo, hi, copies, series, ends, rounding, extremes, parts)


def _noise(curve: Curve, scale: Scale) -> float:
    """What rounding may leave of terms of the size that f usually has."""
    sizes = np.sort(np.abs(curve.value(scale.middle + scale.core / 2 * _PLACES)))
    return 64 * EPSILON * sizes[3 * len(sizes) // 4]


def _parts_at_edges(
    curve: Curve, scale: Scale, lo: Array, hi: Array, rise: Array, error: Array, parts: Indices
) -> Indices:
    """A short stretch of a quantiser becomes a run, if f is smooth but for its steps."""
    assert curve.edges is not None
    counts = curve.edges.span(*_inside(lo, hi, scale))[1]
    total, steps = counts.sum(1), (hi - lo) / curve.edges.step[counts.argmax(1)]
    runs = np.hypot((hi - lo) / scale.std_v, rise / scale.std_e) / scale.run
    is_run = (total >= 2 * VISITS) & (total == counts.max(1)) & (np.abs(steps - total - 1) < 1e-4)
    is_run &= (runs <= 1) & (error * total <= 2 * rise)
    some = np.where(total > _LISTED, np.fmin(np.maximum(runs, 2) + 3, VISITS), total + 1)
    return np.where(is_run, 0, np.where(total > 0, some.astype(int), parts))


class _Spans(NamedTuple):
    lo: Array
    hi: Array
    copies: Array


def _split(curve: Curve, scale: Scale, pieces: PieceTable) -> _Spans:
    """At edges if there are any, and otherwise evenly."""
    lo, hi, parts = pieces.lo, pieces.hi, pieces.parts.copy()
    at_edges: tuple[Any, Array] = np.zeros(0, int), np.zeros(0)
    if curve.edges is not None:
        at_edges = curve.edges.within(*_inside(lo, hi, scale), parts)
        parts[at_edges[0]] = 1
    rows, place = counted(parts)
    cuts = np.append(lo[rows] + (hi - lo)[rows] * place / parts[rows], at_edges[1])
    order = cuts.argsort(kind="stable")
    rows, cuts = np.append(rows, at_edges[0])[order], cuts[order]
    is_new = np.diff(cuts, prepend=-np.inf) > nudge(cuts, scale.std_v) / 2
    rows, cuts = rows[is_new], cuts[is_new]
    ends = np.minimum(np.append(cuts[1:], np.inf), hi[rows])
    return _Spans(cuts, ends, pieces.copies[rows])


def _visited(curve: Curve, scale: Scale, runs: PieceTable) -> _Spans:
    assert curve.edges is not None
    first, counts = curve.edges.span(*_inside(runs.lo, runs.hi, scale))
    family = counts.argmax(1)[:, None]
    offsets, weights = visits(counts.max(1) + 1)
    k = np.take_along_axis(first, family, 1) + offsets
    lo, hi = (curve.edges.origin[family] + (k + end) * curve.edges.step[family] for end in (-1, 0))
    lo[:, 0], hi[:, -1] = runs.lo, runs.hi
    return _Spans(lo.ravel(), hi.ravel(), weights.ravel())


def _inside(lo: Array, hi: Array, scale: Scale) -> tuple[Array, Array]:
    """Clear of any edge at an end."""
    return lo + nudge(lo, scale.std_v), hi - nudge(hi, scale.std_v)


def _places(curve: Curve, scale: Scale, lo: Array, hi: Array) -> Array:
    lo, hi = (lo, hi) if curve.edges is None else _inside(lo, hi, scale)
    z = lo + (hi - lo) * _SHARES
    z[-1] = hi
    return z


def _widest(scale: Scale) -> float:
    return max(_WIDEST * scale.std_v, scale.core / 32)


def _power_of_two(size: float) -> float:
    """The next one up."""
    return 2.0 ** math.frexp(size)[1]
