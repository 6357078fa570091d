"""One set of nodes in z for the likelihood integrals of many samples, under Gaussian noises.

In units of σv and σe the sensor is a curve in a plane, and a sample (m, y) is a point. Its density
is the integral along the curve of exp(-distance² / 2), so nodes that resolve the curve serve all.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from symwiener.numeric.arrays import EPSILON, Array, counted
from symwiener.numeric.interpolation import chebyshev_points
from symwiener.numeric.likelihood.channel import Channel
from symwiener.numeric.likelihood.cuts import at_edges
from symwiener.numeric.likelihood.edges import Listed, both_sides
from symwiener.numeric.likelihood.panels import Panels

_ORDERS = np.array([3, 4, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 36, 40, 48])
_FIRST_PARTS, _MOST_PARTS = 6, 8  # into which the range is split, and then a panel
_MOST_PANELS = 2048
_ROUNDS = 12
_WIDEST = 3.0  # σv: half of a panel, unless a polynomial, which can hide no bump between the probes
_STRAY = 2.0  # a usual distance from a sample to the curve
_FEW_STEPS = 128  # of a quantiser: beyond these it may pay to skip some
_STEPS_PER_UNIT = 5  # of length along the curve, where steps are skipped
_MOST_FLOW = 300  # that single precision can cancel

_DEGREES = np.arange(36)
_IS_VARYING = np.minimum(_DEGREES, 1.0)
_PROBES, _TO_SERIES = chebyshev_points(_DEGREES.size)
_ELLIPSES = np.geomspace(0.15, 2.5, 12)[:, None]  # the logarithm of Bernstein's ρ
_RISE = np.sinh(_ELLIPSES * _DEGREES) / np.sqrt(4 * _ELLIPSES)
_BEND = _STRAY * np.cosh(_ELLIPSES * _DEGREES) * (_DEGREES > 1) / (2 * _ELLIPSES)


class Near(NamedTuple):
    """All that lies within `reach` of some ascending points."""

    points: Array
    reach: float

    def meets(self, centre: Array, half: Array | float) -> np.ndarray:
        half = half + self.reach
        return self.points.searchsorted(centre - half) < self.points.searchsorted(centre + half)


class Nodes(NamedTuple):
    """z and the weights are in units of σv, and f and its gradient in units of σe."""

    z: Array
    f: Array
    weight: Array
    gradient: Array  # (the sensor's parameters, nodes)
    flow: Array  # like `gradient`: the weight that a moving edge adds beside itself

    def precision(self, wanted: type) -> type:
        """Single precision will not do where the flows of a fine quantiser cancel."""
        return wanted if np.abs(self.flow).max(initial=0) < _MOST_FLOW else np.float64


def shared_nodes(channel: Channel, near_z: Near, near_f: Near, depth: float) -> Nodes | None:
    """Nodes good to exp(-depth) where the curve is near both. None if that takes too many."""
    curve, std_v, std_e = channel.curve, channel.v.std, channel.e.std
    lo = std_v * (near_z.points[:1] - near_z.reach)
    hi = std_v * (near_z.points[-1:] + near_z.reach)
    edges = curve.edges.within(lo, hi, _MOST_PANELS) if curve.edges else None
    if edges and edges.z.size > _FEW_STEPS and (edges := _fewer_steps(channel, lo, hi)) is None:
        return None
    moves = edges.gradient * edges.copies if edges else np.empty(0)
    depth += math.log1p(np.abs(moves).max(initial=0) / std_v)  # the integral must cancel these
    panels = _resolved(channel, _first_panels(channel, lo, hi, edges), near_z, near_f, depth)
    if panels is None or not panels.size:
        return None
    z, weight = _gauss(*panels)
    flow = np.zeros((curve.size, z.size))
    if edges and moves.any():  # Leibniz's rule, as a node on each side with no weight
        z = np.concatenate([z, *both_sides(edges.z, std_v)])
        weight = np.concatenate([weight, np.zeros(2 * edges.z.size)])
        flow = np.hstack([flow, moves, -moves])
    gradient = np.array(curve.gradient(z)).reshape(flow.shape)
    return Nodes(z / std_v, curve.value(z) / std_e, weight / std_v, gradient / std_e, flow / std_v)


def _fewer_steps(channel: Channel, lo: Array, hi: Array) -> Listed | None:
    """As few of a quantiser's steps as stand for the rest, where the curve is steepest."""
    assert channel.curve.edges is not None
    z = np.linspace(lo[0], hi[0], 65)
    rise = np.abs(np.diff(channel.curve.value(z))).max() / channel.e.std
    most = _STEPS_PER_UNIT * z.size * np.hypot((z[1] - z[0]) / channel.v.std, rise)
    edges = channel.curve.edges.within(lo, hi, int(np.fmin(most, _MOST_PANELS)))
    return edges if most <= _MOST_PANELS or not edges.step.any() else None


def _first_panels(channel: Channel, lo: Array, hi: Array, edges: Listed | None) -> Array:
    """Rows of the middle, the half width, and the number of like panels that each stands for."""
    if edges and edges.z.size:
        *_, lo, hi, copies = at_edges(Panels(np.zeros(1, int), 0 * lo, lo, hi, np.ones(1)), edges)
        return np.array([0.5 * (lo + hi), 0.5 * (hi - lo), copies])
    width = (hi - lo).item()
    parts = 0 if channel.curve.stationary else width / channel.v.std // (2 * _WIDEST) + 1
    parts = int(min(max(parts, _FIRST_PARTS), _MOST_PARTS**2))
    panels = np.ones((3, parts))
    panels[0], panels[1] = lo + width / parts * np.arange(0.5, parts), 0.5 * width / parts
    return panels


def _resolved(
    channel: Channel, panels: Array, near_z: Near, near_f: Near, depth: float
) -> Array | None:
    """Split the panels that are near until a rule fits each, and add a row for its order."""
    (middle, half, copies), finished = panels, []
    curve, std_v, std_e = channel.curve, channel.v.std, channel.e.std
    for _ in range(_ROUNDS):
        a, width = middle / std_v, half / std_v
        ulp = EPSILON * (np.abs(a) + 1)
        inside = width - 32 * ulp  # clear of the edges
        series = _TO_SERIES.dot(curve.value(middle + inside * std_v * _PROBES[:, None])) / std_e
        sizes = np.abs(series)
        swing = _IS_VARYING.dot(sizes)
        if not math.isfinite(swing.dot(swing)):
            return None
        rounding = 8 * (EPSILON * (sizes[0] + swing) + swing * ulp / width)
        order = _order(width, np.maximum(sizes - rounding, 0), depth)
        if not curve.stationary and (is_wide := width > _WIDEST).any():
            order[is_wide] += _ORDERS[-1] / _WIDEST * width[is_wide]
            swing[is_wide] = np.inf
        is_near = near_z.meets(a, width) & near_f.meets(series[0], 1.2 * swing) & (inside > 0)
        is_done = is_near & (order <= _ORDERS[-1])
        if rounding.max(initial=0, where=is_done) > 10 * math.exp(-min(depth, 20)):
            return None
        finished.append(np.array([middle, half, copies, order]).compress(is_done, 1))
        (rough,) = (is_near > is_done).nonzero()
        if not rough.size:
            return np.concatenate(finished, axis=1)
        parts = np.minimum(order[rough] // (0.75 * _ORDERS[-1]) + 1, _MOST_PARTS).astype(int)
        if parts.sum() > _MOST_PANELS:
            return None
        rows, place = counted(parts)
        half, copies = (half[rough] / parts)[rows], copies[rough][rows]
        middle = middle[rough][rows] + half * (2 * place + 1 - parts[rows])
    return None


def _order(width: Array, sizes: Array, depth: float) -> Array:
    """The Gauss order for a panel on which f has Chebyshev coefficients of these sizes.

    The rule's error is ρ⁻²ⁿ times the integrand's growth on Bernstein's ellipse ρ, for the best ρ.
    """
    growth = (_RISE[:, 1:2] * width) ** 2 + _RISE.dot(sizes) ** 2 + _BEND.dot(sizes)
    order = (growth + depth / (2 * _ELLIPSES)).min(axis=0)
    # A series that has not died away says nothing about the ellipse.
    return np.where(sizes[-1] + sizes[-2] > math.exp(-0.85 * depth), order + _ORDERS[-1], order)


def _gauss(middle: Array, half: Array, copies: Array, order: Array) -> tuple[Array, Array]:
    rule = _ORDERS.searchsorted(order)
    rows, place = counted(_ORDERS[rule])
    nodes, weights = _rules()[:, rule[rows], place] * half[rows]
    return middle[rows] + nodes, weights * copies[rows]


@cache
def _rules() -> Array:
    """Nodes and weights, as (2, orders, nodes)."""
    table = np.zeros((2, _ORDERS.size, _ORDERS[-1]))
    for row, order in enumerate(_ORDERS):
        table[:, row, :order] = legendre.leggauss(order)
    return table
