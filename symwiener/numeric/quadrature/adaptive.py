"""Adaptive integrals and endless sums, for many samples and several integrands at once.

An integrand is called as f(points, *arguments), with one column of points for each entry of the
arguments, and returns a tuple of arrays. All its entries share the points.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array, Indices, Mask
from symwiener.numeric.batches import BLOCK, by_chunks, slices, take

Integrand = Callable[..., tuple[Array, ...]]

ORDER = 48
SHORT_ORDER, NARROW, FEW = 10, 0.3, 12  # for a few narrow panels that close in on a kink
WIDTH = 9.5  # of the first panel on each side, in standard deviations
TOLERANCE = 1e-10  # on the interpolant, relative to ∫|f|; the integral itself is far better
NEGLIGIBLE = 1e-14  # an integrand this small, relative to ∫|f|, has died away
MAX_ROUNDS = 40  # so that no node rounds onto a panel's end, where f may be singular
ROUNDING_NOISE = 1e-5  # the largest relative error that may be put down to rounding
MAX_PANELS = 256  # rough ones at once, for each sample
MAX_DOUBLINGS = 30
HORIZON = 40.0  # how far to look for an integrand that is zero near the centre
CHUNK = 256  # samples that are refined together


@dataclass(frozen=True)
class _PanelRule:
    """Nodes and weights on [0, 1], and as rows the tests that a resolved integrand passes."""

    nodes: Array
    weights: Array
    tests: Array

    @classmethod
    def gauss(cls, nodes: Array, weights: Array, end: float) -> "_PanelRule":
        """From a rule on [-1, 1]. Two tests are the last Legendre coefficients.

        Two more compare the interpolant with extra points at ±end, and so see a step that hides
        outside the outermost nodes.
        """
        ends = np.array([-end, end])
        degree = len(nodes) - 1
        coefficients = np.linalg.inv(legvander(nodes, degree))
        inner = np.vstack([coefficients[-2:], legvander(ends, degree) @ coefficients])
        tests = np.hstack([inner, np.vstack([np.zeros((2, 2)), -np.eye(2)])])
        return cls((np.append(nodes, ends) + 1) / 2, weights / 2, tests)

    def measure(
        self, f: Integrand, rows: Indices, start: Array, width: Array, arguments: Sequence[Array]
    ) -> Array:
        """∫f, ∫|f|, an error bound and |f| at the far end, as (4, integrands, panels)."""
        parts = []
        for block in slices(len(rows), BLOCK // len(self.nodes)):
            points = start[block] + width[block] * self.nodes[:, None]
            results = f(points, *take(arguments, rows[block]))
            parts.append([self._summary(values, points.shape) for values in results])
        return np.concatenate(parts, axis=-1).swapaxes(0, 1) * np.abs(width)

    def _summary(self, values: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
        if np.shape(values) != shape:
            values = np.broadcast_to(values, shape)
        size, errors = np.abs(values), np.abs(self.tests @ values).max(axis=0)
        inner = slice(len(self.weights))
        value, magnitude = self.weights @ values[inner], self.weights @ size[inner]
        edge = np.maximum(size[-1], size[inner][-2])  # one value may be zero by chance
        return value, magnitude, np.where(np.isfinite(errors), errors, magnitude), edge


LONG, _SHORT = (_PanelRule.gauss(*leggauss(n), end=1 - 1e-10) for n in (ORDER, SHORT_ORDER))


@cache
def _integer_rule(count: int) -> _PanelRule:
    """The mean over `count` equally spaced points: term by term, or by Gauss's rule for sums."""
    if count <= 2 * ORDER:
        return _PanelRule(
            (np.arange(count) + 0.5) / count, np.full(count, 1 / count), np.zeros((1, count))
        )
    k = np.arange(1.0, ORDER)  # the Jacobi matrix of the discrete Chebyshev polynomials
    nodes, vectors = np.linalg.eigh(
        np.diag(k * np.sqrt((1 - (k / count) ** 2) / (4 * k**2 - 1)), -1)
    )
    return _PanelRule.gauss(nodes, 2 * vectors[0] ** 2, end=1 - 1 / count)


@dataclass(frozen=True)
class _Panels:
    """Stretches that run away from the centre. Where `limit` lies past `end`, more may follow."""

    row: Indices
    start: Array
    end: Array
    limit: Array


def integrate(f: Integrand, lower: Any, upper: Any, *arguments: Array) -> tuple[Array, ...]:
    """∫ f from lower to upper, for integrands that hold a density of unit scale about zero."""
    with np.errstate(divide="ignore", invalid="ignore"):  # the error of a vanishing integrand
        return by_chunks(partial(_integrate, f), CHUNK, lower, upper, *arguments)


def sum_integers(f: Integrand, *arguments: Array) -> tuple[Array, ...]:
    """Σ f(j) over all integers, for terms that die away from j = 0. f must accept any real j."""
    return by_chunks(partial(_sum_integers, f), CHUNK, *arguments)


def _integrate(f: Integrand, size: int, lower: Array, upper: Array, *arguments: Array) -> Array:
    limit = np.empty(2 * size)
    limit[:size], limit[size:] = lower, upper
    row = np.arange(2 * size) % max(size, 1)
    start = _within(0.0, limit[:size], limit[size:])[row]
    end = _within(limit, start - WIDTH, start + WIDTH)
    used = start != end
    panels = _Panels(row[used], start[used], end[used], limit[used])
    total = settled = np.zeros((1, size))
    before = np.zeros((2, size))
    for remaining in reversed(range(MAX_ROUNDS)):
        width = panels.end - panels.start
        is_closing_in = np.abs(width).max(initial=0) < NARROW and len(width) <= FEW * size
        rule = _SHORT if is_closing_in and remaining < MAX_ROUNDS - 1 else LONG
        value, magnitude, error, edge = rule.measure(f, panels.row, panels.start, width, arguments)
        scale = (settled + _per_row(magnitude, panels.row, size))[:, panels.row]
        relative = np.fmax.reduce(error / scale, axis=0, initial=0.0)
        rough = relative > TOLERANCE
        if rough.any():
            state = _per_row(np.array([rough, rough * relative]), panels.row, size)
            rough &= ~_hopeless(*state, *before)[panels.row] & (remaining > 0)
            before = state
        unseen = (scale == 0).any(axis=0) & (np.abs(panels.end) < HORIZON)
        alive = ((edge > NEGLIGIBLE * scale).any(axis=0) | unseen) & (panels.end != panels.limit)
        total = total + _per_row(np.where(rough, 0, value), panels.row, size)
        if not (rough | alive).any():
            break
        settled = settled + _per_row(np.where(rough, 0, magnitude), panels.row, size)
        panels = _refine(panels, rough, alive)
    return total


def _within(value: Any, lower: Array, upper: Array) -> Array:
    return np.minimum(np.maximum(value, lower), upper)  # np.clip is slow to start


def _hopeless(count: Array, error: Array, last_count: Array, last_error: Array) -> Mask:
    """The samples whose integrand is rounding noise: rough panels multiply, to no avail."""
    stalled = (count >= np.maximum(8, 1.5 * last_count)) & (error > 0.7 * last_error)
    return (stalled & (error < ROUNDING_NOISE)) | (count > MAX_PANELS)


def _refine(panels: _Panels, rough: Mask, alive: Mask) -> _Panels:
    """Halve the rough panels, and add one twice as wide beyond each that has not died away."""
    row, start, end, limit = panels.row, panels.start, panels.end, panels.limit
    middle, reach = (start + end) / 2, 2 * np.abs(end - start)
    further = _within(limit, end - reach, end + reach)

    def gather(near: Any, far: Any, beyond: Any) -> Any:
        return np.concatenate([near[rough], far[rough], beyond[alive]])

    return _Panels(
        gather(row, row, row),
        gather(start, middle, end),
        gather(middle, end, further),
        gather(middle, end, limit),
    )


def _per_row(values: Array, row: Indices, size: int) -> Array:
    return np.array([np.bincount(row, value, size) for value in values], dtype=float)


def _sum_integers(f: Integrand, size: int, *arguments: Array) -> Array:
    """Work outwards in runs of doubling length, on both sides, until the terms have died away."""
    rows, reach = np.arange(size), 0
    total = scale = np.zeros((1, size))
    for count in (2**k for k in range(2, MAX_DOUBLINGS)):
        both, side = np.concatenate([rows, rows]), np.repeat([-1.0, 1.0], len(rows))
        value, magnitude, _, edge = _sum_run(f, both, side, reach, count, scale[:, both], arguments)
        total, scale = total + _per_row(value, both, size), scale + _per_row(magnitude, both, size)
        is_alive = (_per_row(edge, both, size) > NEGLIGIBLE * scale).any(axis=0)
        rows, reach = np.flatnonzero(is_alive), reach + count
        if not len(rows):
            return total
    raise SymwienerError(
        f"the noise spans more than 2**{MAX_DOUBLINGS} steps of the quantiser; "
        "leave the quantiser out, and add step**2/12 to var_e"
    )


def _sum_run(
    f: Integrand,
    rows: Indices,
    side: Array,
    skip: int,
    count: int,
    scale: Array,
    arguments: Sequence[Array],
) -> Array:
    """The measures of `count` integers, `skip` away from -1/2 on a side, halved until resolved."""
    measures = _integer_rule(count).measure(f, rows, side * skip - 0.5, side * count, arguments)
    tolerance = TOLERANCE + 1e-14 * skip  # a narrow cell's mass is a difference, and rounded
    rough = (measures[2] > tolerance * (scale + measures[1])).any(axis=0)
    if rough.any():
        half, scale = count // 2, (scale + measures[1])[:, rough]
        near, far = (
            _sum_run(f, rows[rough], side[rough], start, half, scale, arguments)
            for start in (skip, skip + half)
        )
        measures[:2, :, rough] = near[:2] + far[:2]
    return measures
