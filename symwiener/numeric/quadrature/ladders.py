"""Integrals and sums on nodes that every sample shares, so that a test of the error is one product.

A ladder is a few rules, each on the nodes of the last and some more. The samples that fail them
all go on to the `adaptive` rules, whose notion of an integrand this shares.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.batches import by_chunks, take
from symwiener.numeric.quadrature import adaptive
from symwiener.numeric.quadrature.adaptive import CHUNK, LONG, TOLERANCE, WIDTH, Integrand

FADED = 1e-12  # an integrand this small at the last nodes, relative to ∫|f|, has died away
ROUNDING = 4e-16  # of a sum, relative to its terms
CHEAP = 400  # points, which take no longer than the call that is made for them


class _Rung(NamedTuple):
    """`weights @ f` stands if no row of `tests @ f`, nor `least`, is above `margin @ |f|`."""

    nodes: Array
    weights: Array
    margin: Array
    tests: Array
    least: float = 0.0


def _nested(sets: Sequence[Array]) -> list[Array]:
    """Each set of nodes, in an order that starts with the one before."""
    ordered = [sets[0]]
    for nodes in sets[1:]:
        ordered.append(np.append(ordered[-1], np.setdiff1d(nodes, ordered[-1])))
    return ordered


def _lattice(nodes: Array, step: float = 1.0) -> _Rung:
    """Two nodes on each side must have died away, as one value may be zero by chance."""
    weights, is_end = np.full(len(nodes), step), np.abs(nodes) > nodes.max() - 1.5 * step
    return _Rung(nodes, weights, weights - is_end / FADED, np.zeros((0, len(nodes))))


def _trapezoid(nodes: Array) -> _Rung:
    """The alternating sum is the error at twice the step, and its first moment sees any kink.

    An integrand that is zero throughout fails, for it may rise further out.
    """
    step = nodes[nodes > 0].min()
    wave = np.cos(math.pi * nodes / step) * step / TOLERANCE
    return _lattice(nodes, step)._replace(tests=np.array([wave, wave * nodes / 4]), least=1e-300)


_GRIDS = [0.35 / 2**k * np.arange(-n, n + 1) for k, n in enumerate((40, 88))]
_LINE = [*map(_trapezoid, _nested(_GRIDS))]
_INTEGERS = [*map(_lattice, _nested([np.arange(-n, n + 1.0) for n in (3, 6, 10, 16, 48)]))]
_GAUSS = np.pad(LONG.weights, (0, 2))  # its last two nodes serve only its tests
_INTERVAL = [_Rung(LONG.nodes, _GAUSS, _GAUSS, LONG.tests / TOLERANCE)]


def integrate_normal(f: Integrand, *arguments: Array) -> tuple[Array, ...]:
    """∫ f over the whole line, for integrands that hold the standard normal density."""
    fallback = partial(adaptive.integrate, f, -math.inf, math.inf)
    return by_chunks(partial(_solve, _LINE, f, fallback), CHUNK, *arguments)


def integrate(f: Integrand, lower: Any, upper: Any, *arguments: Array) -> tuple[Array, ...]:
    """∫ f from lower to upper, for integrands that hold a density of unit scale about zero."""
    fallback = partial(adaptive.integrate, f)
    if not np.all(abs(upper - lower) <= WIDTH):
        return fallback(lower, upper, *arguments)

    def stretched(t: Array, lower: Array, upper: Array, *arguments: Array) -> tuple[Array, ...]:
        width = upper - lower
        is_left = lower + upper < 0  # taken outwards, mirror images cancel exactly
        points = np.where(is_left, upper, lower) + np.where(is_left, -width, width) * t
        return tuple(width * value for value in f(points, *arguments))

    work = partial(_solve, _INTERVAL, stretched, fallback)
    return by_chunks(work, CHUNK, lower, upper, *arguments)


def sum_integers(f: Integrand, *arguments: Array) -> tuple[Array, ...]:
    """Σ f(j) over all integers, for terms that die away from j = 0. f must accept any real j."""
    fallback = partial(adaptive.sum_integers, f)
    return by_chunks(partial(_solve, _INTEGERS, f, fallback), 4 * CHUNK, *arguments)


def _solve(
    ladder: list[_Rung], f: Integrand, fallback: Callable[..., Any], size: int, *arguments: Array
) -> Array:
    first = sum(len(rung.nodes) * size <= CHEAP for rung in ladder[1:])
    totals, rough = _climb(ladder[first:], f, size, arguments)
    if len(rough):
        totals[:, rough] = np.reshape(fallback(*take(arguments, rough)), (len(totals), -1))
    return totals


def _climb(
    ladder: Iterable[_Rung], f: Integrand, size: int, arguments: Sequence[Array]
) -> tuple[Array, Indices]:
    """The totals as (integrands, samples), and the samples that pass on no rung."""
    rows, kept = np.arange(size), np.empty(0)
    for nodes, weights, margin, tests, least in ladder:
        results = f(nodes[len(kept) :, None], *(take(arguments, rows) if len(kept) else arguments))
        values, sizes = np.empty((2, len(nodes), len(results), len(rows)))
        for at, result in enumerate(results):
            values[len(kept) :, at] = result
        flat, shape = values.reshape(len(nodes), -1), values.shape[1:]
        if len(kept):
            values[: len(kept)] = kept
        total, allowed = weights @ flat, margin @ np.abs(values, out=sizes).reshape(flat.shape)
        total[np.abs(total) < ROUNDING * allowed] = 0  # as for an odd integrand
        if len(rows) == size:
            totals = total.reshape(shape)
        else:
            totals[..., rows] = total.reshape(shape)
        passed = np.abs(tests @ flat).max(axis=0, initial=least) <= allowed
        if np.count_nonzero(passed) == passed.size:
            return totals, rows[:0]
        rough = ~passed.reshape(-1, len(rows)).all(axis=0)
        rows, kept = rows[rough], values[..., rough]
    return totals, rows
