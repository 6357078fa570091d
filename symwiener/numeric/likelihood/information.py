"""The Fisher information of one output given m."""

import math
from collections.abc import Iterator

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.likelihood import outputs
from symwiener.numeric.likelihood.channel import LOG_STD_E, LOG_STD_V, SENSOR, Channel, M, Y
from symwiener.numeric.likelihood.curve import tabulate
from symwiener.numeric.likelihood.nodes import Near, shared_nodes
from symwiener.numeric.likelihood.output_nodes import output_nodes

_TILE = 12_000  # entries of a matrix that cost as much as the calls that handle it
_DEPTH, _MOST_LOST = 13, 25  # nats: the nodes' accuracy, and what cancelling scores may take of it
_SINGLE_LOST = 6  # the most that single precision can spare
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
    a = m / channel.v.std
    if (in_y := output_nodes(channel, a)) is None:
        return None
    (y, weight), lost = in_y, float(np.fmin(np.log(channel.amplification(m)), _MOST_LOST))
    reach = math.sqrt(2 * (_DEPTH + lost)) + 1
    nodes = shared_nodes(channel, Near(np.sort(a), reach), Near(y, reach), _DEPTH + lost)
    if nodes is None:
        return None
    (used,) = Near(y, reach).meets(nodes.f, 0.0).nonzero()
    order = used[nodes.f[used].argsort()]
    precision = nodes.precision(np.float32 if lost < _SINGLE_LOST else np.float64)
    z, f = nodes.z[order], nodes.f[order]
    factors = np.vstack([nodes.weight, nodes.weight * nodes.gradient, nodes.flow])
    factors = factors.take(order, 1).astype(precision)[..., None]

    moments = np.zeros((m.size, 1 + len(channel.wanted), 1 + len(channel.wanted)))
    for part, near in _tiles(y, f, reach):
        (rows,) = Near(np.sort(z[near]), reach).meets(a, 0.0).nonzero()
        # Clipping keeps the products clear of subnormal numbers, which are slow.
        v: Array = (z[near] - a[rows, None]).astype(precision).clip(-reach - 2, reach + 2)
        e: Array = (y[part] - f[near, None]).astype(precision).clip(-reach - 2, reach + 2)
        jet = np.array(list(_density_jet(channel, factors[:, near], v, e)), float)
        jet *= np.sqrt(weight[part] / (jet[0] + 1e-280))
        moments[rows] += np.vecdot(jet[:, None], jet).T
    scales = {M: channel.v.std, Y: -channel.e.std}
    units = np.array([1, *(scales.get(coordinate, 1) for coordinate in channel.wanted)])
    return (moments / np.outer(units, 2 * np.pi * units)).transpose(1, 2, 0)


def _tiles(y: Array, f: Array, reach: float) -> Iterator[tuple[slice, slice]]:
    """Runs of ascending outputs that need much the same levels f, and those levels."""
    start, least = 0, math.ceil(math.sqrt(_TILE * y.size / f.size))
    while start < y.size:
        stop = min(max(start + least, int(y.searchsorted(y[start] + 3 * reach))), y.size)
        yield slice(start, stop), slice(*f.searchsorted((y[start] - reach, y[stop - 1] + reach)))
        start = stop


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


def _require_regular(channel: Channel, m: Array) -> None:
    """Refuse a model in which the parameters move a step or a pole of the density."""
    if channel.e.std > 0 and not channel.e.unit.is_bounded:
        return
    if not (channel.atoms or channel.v.unit.is_bounded):
        if set(channel.wanted) <= {M, LOG_STD_V}:
            return
        lo, hi = outputs.v_points(channel)[[0, -1]]
        table = tabulate(channel.curve, m.min() + lo, m.max() + hi, channel.v.std)
        if table is not None and table.bounds.size == 2:
            slope = np.abs(channel.curve.slope(table.z))
            if slope.min() > (1e-12 * np.median(slope) if channel.curve.stationary else 0):
                return
    raise SymwienerError(
        "The Fisher information is infinite: e is bounded or absent, so the parameters move a "
        "sharp edge of the output's density, and the Cramér-Rao bound does not apply. "
        "Use method='qef' or 'pem', or give e a Gaussian or Laplace law."
    )
