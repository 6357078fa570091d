"""Adaptive integrals and endless sums, for many samples and several integrands at once.

An integrand is called as f(points, *arguments), with one row of points for each row of the
arguments, and returns a tuple of arrays. All its entries share the points.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander
from numpy.typing import NDArray

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array

Integrand = Callable[..., tuple[Array, ...]]
Rows = NDArray[np.intp]

ORDER = 40
WIDTH = 9.0  # of the first panel on each side, in standard deviations
TOLERANCE = 1e-11  # on the interpolant, relative to ∫|f|; the integral itself is far better
NEGLIGIBLE = 1e-14  # an integrand this small, relative to ∫|f|, has died away
MAX_ROUNDS = 50
MAX_PANELS = 512  # at once, for each sample
MAX_TERMS = 10**6
CHUNK = 256  # samples that are refined together
BLOCK = 2**14  # points in one call, which then works inside the processor's cache


def _rule() -> tuple[Array, Array, Array]:
    """Gauss-Legendre nodes and weights on [0, 1], and four tests that a resolved panel passes.

    Two tests are the last Legendre coefficients. The others compare the interpolant with two extra
    points at the very ends, and so see a step that hides outside the outermost nodes.
    """
    nodes, weights = leggauss(ORDER)
    ends = np.array([-1.0, 1.0]) * (1 - 1e-10)
    coefficients = np.linalg.inv(legvander(nodes, ORDER - 1))
    inner = np.vstack([coefficients[-2:], legvander(ends, ORDER - 1) @ coefficients])
    tests = np.hstack([inner, np.vstack([np.zeros((2, 2)), -np.eye(2)])])
    return (np.append(nodes, ends) + 1) / 2, np.append(weights / 2, [0, 0]), tests.T


NODES, WEIGHTS, TESTS = _rule()


@dataclass(frozen=True)
class _Panels:
    """Stretches that run away from the centre. Where `limit` lies past `end`, more may follow."""

    row: Rows
    start: Array
    end: Array
    limit: Array


def integrate(f: Integrand, lower: Array, upper: Array, *arguments: Array) -> tuple[Array, ...]:
    """∫ f from lower to upper, for integrands that hold a density of unit scale about zero."""
    return _by_chunks(partial(_integrate, f), lower, upper, *arguments)


def sum_integers(f: Integrand, *arguments: Array) -> tuple[Array, ...]:
    """Σ f(j) over all integers, for terms that die away from j = 0."""
    return _by_chunks(partial(_sum_integers, f), *arguments)


def _by_chunks(work: Callable[..., Array], *arguments: Array) -> tuple[Array, ...]:
    """Flatten the arguments, leaving scalars alone, and give the results their common shape."""
    shape = np.broadcast_shapes(*map(np.shape, arguments))
    size = int(np.prod(shape))
    flat = [np.broadcast_to(a, shape).ravel() if np.ndim(a) else a for a in arguments]
    starts = range(0, max(size, 1), CHUNK)
    chunks = (np.arange(start, min(start + CHUNK, size)) for start in starts)
    totals = np.hstack([work(len(rows), *_take(flat, rows)) for rows in chunks])
    return tuple(total.reshape(shape) for total in totals)


def _take(arguments: Sequence[Array], rows: Rows) -> list[Array]:
    return [a[rows] if np.ndim(a) else a for a in arguments]


def _blocks(f: Integrand, points: Array, rows: Rows, arguments: Sequence[Array]) -> Iterator[Array]:
    """f on a few rows of points at a time, as (integrands, rows, points)."""
    step = max(BLOCK // points.shape[1], 1)
    for first in range(0, max(len(rows), 1), step):
        block = slice(first, first + step)
        values = f(points[block], *_take(arguments, rows[block, None]))
        yield np.stack(np.broadcast_arrays(points[block], *values)[1:])


def _integrate(f: Integrand, size: int, lower: Array, upper: Array, *arguments: Array) -> Array:
    lower, upper = np.broadcast_to(lower, size), np.broadcast_to(upper, size)
    start, limit = np.tile(np.clip(0.0, lower, upper), 2), np.concatenate([lower, upper])
    row = np.tile(np.arange(size), 2)
    end = np.clip(limit, start - WIDTH, start + WIDTH)
    used = start != end
    panels = _Panels(row[used], start[used], end[used], limit[used])
    total = settled = np.zeros((1, size))
    for remaining in reversed(range(MAX_ROUNDS)):
        value, magnitude, error, edge = _measure(f, panels, arguments)
        scale = (settled + _per_row(magnitude, panels.row, size))[:, panels.row]
        rough = (error > TOLERANCE * scale).any(axis=0)
        crowded = np.bincount(panels.row, rough, size) > MAX_PANELS / 2
        rough &= ~crowded[panels.row] & (remaining > 0)
        alive = (edge > NEGLIGIBLE * scale).any(axis=0) & (panels.end != panels.limit)
        total = total + _per_row(value[:, ~rough], panels.row[~rough], size)
        settled = settled + _per_row(magnitude[:, ~rough], panels.row[~rough], size)
        if not (rough.any() or alive.any()):
            break
        panels = _refine(panels, rough, alive)
    return total


def _measure(f: Integrand, panels: _Panels, arguments: Sequence[Array]) -> Array:
    """Each panel's ∫f, ∫|f|, error bound and size at its far end, for each integrand."""
    width = panels.end - panels.start
    points = panels.start[:, None] + width[:, None] * NODES
    measures = [
        (v @ WEIGHTS, np.abs(v) @ WEIGHTS, np.abs(v @ TESTS).max(axis=-1), np.abs(v[..., -1]))
        for v in _blocks(f, points, panels.row, arguments)
    ]
    return np.concatenate(measures, axis=-1) * np.abs(width)


def _refine(panels: _Panels, rough: NDArray[np.bool_], alive: NDArray[np.bool_]) -> _Panels:
    """Halve the rough panels, and add one twice as wide beyond each that has not died away."""
    row, start, end, limit = panels.row, panels.start, panels.end, panels.limit
    middle, reach = (start + end) / 2, 2 * np.abs(end - start)
    further = np.clip(limit, end - reach, end + reach)
    parts = (
        (rough, (row, start, middle, middle)),
        (rough, (row, middle, end, end)),
        (alive, (row, end, further, limit)),
    )
    return _Panels(*(np.concatenate([part[k][mask] for mask, part in parts]) for k in range(4)))


def _per_row(values: Array, row: Rows, size: int) -> Array:
    return np.array([np.bincount(row, value, size) for value in values], dtype=float)


def _sum_integers(f: Integrand, size: int, *arguments: Array) -> Array:
    rows, indices, reach = np.arange(size), np.arange(-3.0, 4.0), 3
    sums = None
    while reach < MAX_TERMS:
        points = np.broadcast_to(indices, (len(rows), len(indices)))
        measures = [
            (v.sum(axis=-1), np.abs(v).sum(axis=-1), np.abs(v[..., [0, 1, -2, -1]]).sum(axis=-1))
            for v in _blocks(f, points, rows, arguments)
        ]
        *parts, outermost = np.concatenate(measures, axis=-1)
        sums = np.zeros((2, len(outermost), size)) if sums is None else sums
        sums[..., rows] += parts
        rows = rows[(reach * outermost > NEGLIGIBLE * sums[1][:, rows]).any(axis=0)]
        if not len(rows):
            return sums[0]
        beyond = np.arange(reach + 1.0, reach + min(reach, BLOCK) + 1)
        indices, reach = np.concatenate([-beyond[::-1], beyond]), int(beyond[-1])
    raise SymwienerError(
        f"the noise spans more than {MAX_TERMS} steps of the quantiser; "
        "leave the quantiser out, and add step**2/12 to var_e"
    )
