"""The Fisher information of one output given m."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.polynomial import legendre

from symwiener.errors import SymwienerError
from symwiener.numeric import outputs
from symwiener.numeric.arrays import Array
from symwiener.numeric.channel import LOG_STD_E, LOG_STD_V, SENSOR, Channel, M, Y
from symwiener.numeric.curve import tabulate
from symwiener.numeric.edges import counted, nudge
from symwiener.numeric.nodes import Near, shared_nodes

_TILE = 12_000  # entries of a matrix that cost as much as the calls that handle it
_DEPTH, _MOST_LOST = 13, 25  # nats: the nodes' accuracy, and what cancelling scores may take of it
_REACH = 6.25  # in σv and σe
_STEP = 0.25  # in σv, of the table from which the nodes in y are placed
_NODES, _WEIGHTS = legendre.leggauss(16)
_PANEL = 7.5  # in y, as a multiple of the width of the narrowest feature
_SHARP = 0.6  # σe: where a peak gives way to the density around it, the scores turn fast
_SMOOTH = 3.0  # a table in which the spread changes by less at each step shows every turn
_MOST_PANELS = 512
_MOST_EDGES = 2048
_FINEST = 1e-7  # of z and f: a noise below it is too near their rounding for shared nodes
_TOLERANCE = 2e-5


def information(channel: Channel, m: Array) -> Array:
    """E[score score′] in the channel's wanted coordinates, as (wanted, wanted, m)."""
    _require_regular(channel, m)
    result = np.full((len(channel.wanted), len(channel.wanted), m.size), np.nan)
    if channel.is_gaussian and (moments := _on_shared_nodes(channel, m)) is not None:
        # Where the nodes in y are good enough, the mass is one and does not change with m.
        error = np.abs(moments[0, 0] - 1) + channel.v.std * np.abs(moments[0, 1])
        result = np.where(error < _TOLERANCE, moments[1:, 1:], np.nan)
    if (is_left := np.isnan(result[0, 0])).any():
        result[..., is_left] = outputs.score_products(channel, m[is_left])
    return result


def _on_shared_nodes(channel: Channel, m: Array) -> Array | None:
    """The second moments of 1 and the scores, from one set of nodes in z and one in y."""
    std_v, std_e, a = channel.v.std, channel.e.std, m / channel.v.std
    lost = float(np.fmin(np.log(channel.amplification(m)), _MOST_LOST))
    depth = _DEPTH + lost
    reach = math.sqrt(2 * depth) + 1
    if not np.abs(a).max() * _FINEST < 1 or (in_y := _output_nodes(channel, a)) is None:
        return None
    y, weight = in_y
    near_m, near_y = Near(np.sort(a), reach), Near(y, reach)
    if (nodes := shared_nodes(channel.curve, std_v, std_e, near_m, near_y, depth)) is None:
        return None
    (used,) = near_y.meets(nodes.f, 0.0).nonzero()
    order = used[nodes.f[used].argsort()]
    precision = nodes.precision(np.float32 if lost < 6 else np.float64)
    z, f = nodes.z[order], nodes.f[order]
    factors = np.vstack([nodes.weight, nodes.weight * nodes.gradient, nodes.flow])
    factors = factors.take(order, 1).astype(precision)[..., None]
    moments = np.zeros((m.size, 1 + len(channel.wanted), 1 + len(channel.wanted)))
    start, size = 0, math.ceil(math.sqrt(_TILE * y.size / z.size))
    while start < y.size:  # outputs that need much the same nodes go together
        stop = max(start + size, int(y.searchsorted(y[start] + 3 * reach)))
        levels, shares, start = y[start:stop], weight[start:stop], stop
        near = slice(*f.searchsorted((levels[0] - reach, levels[-1] + reach)))
        (rows,) = Near(np.sort(z[near]), reach).meets(a, 0.0).nonzero()
        # Clipping keeps the products clear of subnormal numbers, which are slow.
        v: Array = (z[near] - a[rows, None]).astype(precision).clip(-reach - 2, reach + 2)
        e: Array = (levels - f[near, None]).astype(precision).clip(-reach - 2, reach + 2)
        jet = np.array(list(_density_jet(channel, factors[:, near], v, e)), float)
        jet *= np.sqrt(shares / (jet[0] + 1e-280))
        moments[rows] += np.vecdot(jet[:, None], jet).T
    units = np.array([1, *map(channel.unit, channel.wanted)])
    return (moments * np.outer(units, units / (2 * np.pi))).transpose(1, 2, 0)


def _density_jet(channel: Channel, factors: Array, v: Array, e: Array) -> Iterator[Array]:
    """2π p(y | m) and its derivatives, from v as (m, nodes) and e as (nodes, y).

    p(y | m) = Σ p_v(z - m) p_e(y - f(z)) is a product of two matrices, and so is each derivative.
    `factors` holds the weight of each node, that times its gradient, and its flow.
    """
    by_v, by_e = np.exp(-0.5 * v * v), np.exp(-0.5 * e * e)
    weighted = by_e * factors[0]
    yield by_v @ weighted
    for coordinate in channel.wanted:
        if coordinate in (M, LOG_STD_V):
            yield (by_v * (v if coordinate == M else v * v - 1)) @ weighted
        elif coordinate in (Y, LOG_STD_E):
            yield by_v @ (weighted * (e if coordinate == Y else e * e - 1))
        else:
            gradient, flow = factors[1 + coordinate - SENSOR :: channel.curve.size]
            yield by_v @ (by_e * (e * gradient + flow))


def _output_nodes(channel: Channel, a: Array) -> tuple[Array, Array] | None:
    """Nodes and weights in y / σe, on panels that shrink towards each narrow feature of p."""
    level, spread, width = _features(channel, a)
    if not np.abs(level).max() * _FINEST < 1:
        return None
    reach = _REACH + 2 * _STEP * spread
    first, last, longest = level - reach, level + reach, _PANEL * width
    y, end, panels = first.min(), last.max(), []
    while y < end:
        y = max(y, first[last > y].min())
        step = (longest + np.maximum(3 * (y - level), 0.75 * (level - y - longest))).min()
        panels.append((y + step / 2, step / 2))
        y += step
        if len(panels) > _MOST_PANELS:
            return None
    middle, half = np.array(panels).T[..., None]
    return (middle + half * _NODES).ravel(), (half * _WEIGHTS).ravel()


def _features(channel: Channel, a: Array) -> tuple[Array, Array, Array]:
    """Levels of f near the values of m, and how widely v spreads y there, in units of σe.

    The last is the width of the feature in p, which at an edge or a turn only e smooths.
    """
    curve, std_v = channel.curve, channel.v.std
    # The multiples of a step that lie within reach of any m.
    side, centres = round(_REACH / _STEP), np.sort(np.round(a / _STEP))
    rows, back = counted(np.minimum(np.diff(centres, prepend=-np.inf), 2 * side + 1).astype(int))
    z = np.sort(centres[rows] + side - back) * (std_v * _STEP)
    spread = np.abs(curve.slope(z)) * (std_v / channel.e.std)
    change = np.abs(np.diff(spread, append=spread[-1]))
    sharp = np.empty(0) if change.max() < _SMOOTH else outputs.turns(channel, z[0], z[-1])
    if curve.edges is not None:
        edges = curve.edges.within(z[:1], z[-1:], _MOST_EDGES).z
        sharp = np.concatenate([sharp, edges - nudge(edges, std_v), edges + nudge(edges, std_v)])
    sharp = sharp[Near(z, std_v).meets(sharp, 0.0)]
    level = curve.value(np.concatenate([z, sharp])) / channel.e.std
    width = np.hypot(1, np.maximum(spread - np.minimum(change, _SMOOTH), 0))
    return level, np.append(spread, 0 * sharp), np.append(width, 0 * sharp + _SHARP)


def _require_regular(channel: Channel, m: Array) -> None:
    """Refuse a model in which the parameters move a step or a pole of the density."""
    if channel.e.std > 0 and not channel.e.unit.is_bounded:
        return
    if not (channel.atoms or channel.v.unit.is_bounded):
        if set(channel.wanted) <= {M, LOG_STD_V}:
            return
        offsets = outputs.offsets(channel)
        table = tabulate(channel.curve, m.min() + offsets[0], m.max() + offsets[-1], channel.v.std)
        if table is not None and table.bounds.size == 2:
            slope = np.abs(channel.curve.slope(table.z))
            if slope.min() > (1e-12 * np.median(slope) if channel.curve.stationary else 0):
                return
    raise SymwienerError(
        "The Fisher information is infinite: e is bounded or absent, so the parameters move a "
        "sharp edge of the output's density, and the Cramér-Rao bound does not apply. "
        "Use method='qef' or 'pem', or give e a Gaussian or Laplace law."
    )
