"""Integrals and sums on nodes that every sample shares, so that a test of the error is one product.

A ladder is a few rules, each on the nodes of the last and some more. The samples that fail them
all go on to the adaptive rules of `quadrature`, whose notion of an integrand this shares.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from symwiener.numeric import quadrature
from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import take
from symwiener.numeric.quadrature import LONG, SHORT, TOLERANCE, WIDTH, Integrand, by_chunks

FADED = 1e-12  # an integrand this small at the last nodes, relative to ∫|f|, has died away
ROUNDING = 4e-16  # of a sum, relative to its terms
CHEAP = 400  # points, which take no longer than the call that is made for them


@dataclass(frozen=True)
class _Rung:
    """The result stands if each row of `tests` gives no more than `weights` give for |f|."""

    nodes: Array
    weights: Array
    tests: Array
    least: float = 0.0  # of ∫|f|


def _nested(sets: Sequence[Array]) -> list[Array]:
    """Each set of nodes, in an order that starts with the one before."""
    ordered = [sets[0]]
    for nodes in sets[1:]:
        ordered.append(np.append(ordered[-1], np.setdiff1d(nodes, ordered[-1])))
    return ordered


def _ends(nodes: Array) -> Array:
    """Tests of the two outermost nodes on each side: one value may be zero by chance."""
    return (nodes == np.sort(nodes)[[0, 1, -2, -1], None]) / FADED


def _trapezoid(nodes: Array) -> _Rung:
    """The alternating sum is the error at twice the step, and its first moment sees any kink."""
    step = nodes[nodes > 0].min()
    wave = np.cos(math.pi * nodes / step) * step / TOLERANCE
    tests = np.vstack([wave, wave * nodes / 4, _ends(nodes)])
    return _Rung(nodes, np.full(len(nodes), step), tests, least=1e-300)  # zero may be a flat part


def _gauss(skipped: Array, rule: quadrature.Rule) -> _Rung:
    weights = np.pad(rule.weights, (len(skipped), 2))
    tests = np.pad(rule.tests, ((0, 0), (len(skipped), 0))) / TOLERANCE
    return _Rung(np.append(skipped, rule.nodes), weights, tests)


_GRIDS = [0.35 / 2**k * np.arange(-n, n + 1) for k, n in enumerate((27, 64, 144))]
_RUNS = [np.arange(-n, n + 1.0) for n in (3, 6, 10, 16, 48)]
_LINE = [_trapezoid(nodes) for nodes in _nested(_GRIDS)]
_INTEGERS = [_Rung(nodes, np.ones(len(nodes)), _ends(nodes)) for nodes in _nested(_RUNS)]
_INTERVAL = [_gauss(np.empty(0), SHORT), _gauss(SHORT.nodes, LONG)]


def integrate_normal(f: Integrand, *arguments: Array) -> tuple[Array, ...]:
    """∫ f over the whole line, for integrands that hold the standard normal density."""

    def adaptive(*arguments: Array) -> tuple[Array, ...]:
        return quadrature.integrate(f, -math.inf, math.inf, *arguments)

    return by_chunks(partial(_climb, _LINE, f, adaptive), *arguments)


def integrate(f: Integrand, lower: Array, upper: Array, *arguments: Array) -> tuple[Array, ...]:
    """∫ f from lower to upper, for integrands that hold a density of unit scale about zero."""
    if not np.all(abs(upper - lower) <= WIDTH):
        return quadrature.integrate(f, lower, upper, *arguments)

    def stretched(t: Array, lower: Array, upper: Array, *arguments: Array) -> tuple[Array, ...]:
        width = upper - lower
        is_left = lower + upper < 0  # taken outwards, mirror images cancel exactly
        points = np.where(is_left, upper, lower) + np.where(is_left, -width, width) * t
        return tuple(width * value for value in f(points, *arguments))

    adaptive = partial(quadrature.integrate, f)
    return by_chunks(partial(_climb, _INTERVAL, stretched, adaptive), lower, upper, *arguments)


def sum_integers(f: Integrand, *arguments: Array) -> tuple[Array, ...]:
    """Σ f(j) over all integers, for terms that die away from j = 0. f must accept any real j."""
    return by_chunks(partial(_climb, _INTEGERS, f, partial(quadrature.sum_integers, f)), *arguments)


def _climb(
    ladder: list[_Rung],
    f: Integrand,
    adaptive: Callable[..., tuple[Array, ...]],
    size: int,
    *arguments: Array,
) -> Array:
    rows, kept = np.arange(size), np.empty((0, 0, 0))
    for rung in ladder[sum(len(rung.nodes) * size <= CHEAP for rung in ladder[1:]) :]:
        done = kept.shape[1]
        results = f(rung.nodes[done:, None], *(take(arguments, rows) if done else arguments))
        values = np.empty((len(results), len(rung.nodes), len(rows)))
        for row, result in zip(values, results, strict=True):
            row[done:] = result
        if done:
            values[:, :done] = kept
        else:
            totals = np.empty((len(results), size))
        total, magnitude = rung.weights @ values, rung.weights @ np.abs(values)
        total[np.abs(total) < ROUNDING * magnitude] = 0  # as for an odd integrand
        totals[:, rows] = total
        passed = np.abs(rung.tests @ values).max(axis=1, initial=rung.least) <= magnitude
        if passed.all():
            return totals
        rough = ~passed.all(axis=0)
        rows, kept = rows[rough], values[..., rough]
    totals[:, rows] = np.reshape(adaptive(*take(arguments, rows)), (len(totals), -1))
    return totals
