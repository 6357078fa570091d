"""The density of many samples at once, as a mixture of Gaussians on nodes that they share."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.likelihood import own_nodes
from symwiener.numeric.likelihood.channel import LOG_STD_E, LOG_STD_V, SENSOR, Channel, M, Y
from symwiener.numeric.likelihood.nodes import Near, shared_nodes
from symwiener.numeric.likelihood.panels import QUICK, PanelRule

_STRAY_COST = 17.0  # a sample this unlikely is still served
_TILE = 2000  # entries of a matrix that cost as much as the calls that handle it
_TALLEST = 768  # samples in a tile, which then stays in the cache
_MOST_ENTRIES = 300  # for each sample; beyond this, nodes of its own are cheaper
_MAX_AMPLIFICATION = 1e5  # of the fine nodes' error by a score
_KEYS = 32_000  # places along the curve are 16-bit integers, which sort in linear time

_Box = tuple[tuple[float, float], ...]  # the middle and the half width, in m/σv and in y/σe


class _Grade(NamedTuple):
    depth: float  # the nodes are good to exp(-depth)
    reach: float  # from a sample, to the last node that it sums
    widest: float  # half of a box: the squared distance is expanded, and loses digits far out
    precision: type  # of the exponential


_ROUGH = _Grade(12.5, 7.3, 20_000, np.float32)
_FINE = _Grade(22, 8.9, 1000, np.float64)


class _Mixture(NamedTuple):
    """Nodes in the plane of (a, r) = (z/σv, f/σe), taken from the middle of a box."""

    middle: Array
    half: Array
    direction: Array  # times a point, its place
    reach: float  # a node that is further from a sample in place is negligible
    place: Array  # of each node, ascending
    quadric: Array  # (nodes, 4): times (1, a, r, -(a² + r²)/2), minus half the squared distance
    moments: Array  # (functions, nodes): what the scores are made of, with the weights
    precision: type


def evaluate(channel: Channel, m: Array, y: Array, rule: PanelRule) -> tuple[Array, Array]:
    """log p(y | m) and the scores. A sample that shared nodes do not serve gets its own."""
    shared = _on_shared_nodes(channel, m, y, rule) if channel.is_gaussian else None
    if shared is None:
        return own_nodes.evaluate(channel, m, y, rule)
    log_p, scores, left = shared
    if left.size:
        log_p[left], scores[:, left] = own_nodes.evaluate(channel, m[left], y[left], rule)
    return log_p, scores


def _on_shared_nodes(
    channel: Channel, m: Array, y: Array, rule: PanelRule
) -> tuple[Array, Array, np.ndarray] | None:
    """log p, the scores, and the samples for which they are not to be trusted."""
    if rule is not QUICK and channel.wanted and not channel.amplification(m) < _MAX_AMPLIFICATION:
        return None
    points = np.array([m / channel.v.std, y / channel.e.std])
    grade = _ROUGH if rule is QUICK else _FINE
    box = _box(points, min(grade.widest, 500 + 2 * m.size))
    if box is None or (mixture := _mixture(channel, box, grade)) is None:
        return None
    points -= mixture.middle
    inside = np.minimum(np.maximum(points, -mixture.half), mixture.half)
    most = _MOST_ENTRIES * (1 if channel.curve.edges is None else 10)
    if (sums := _sums(mixture, inside, most)) is None:
        return None
    is_inside = inside == points
    is_served = (sums[0] > math.exp(-_STRAY_COST)) & is_inside[0] & is_inside[1]
    log_p = np.log(sums[0] * (0.5 / np.pi / channel.e.std))
    return log_p, _scores(channel, points, sums[1:] / sums[0]), (~is_served).nonzero()[0]


def _box(points: Array, widest: float) -> _Box | None:
    """A box around most of the points, rounded so that it recurs while a fit moves m.

    None if they lie too far apart to share nodes.
    """
    box, crowded = [], 100 + points.shape[1] / 10
    some = points[:, :: points.shape[1] // 16 + 1].tolist()
    for row, lo, hi in zip(some, points.min(1).tolist(), points.max(1).tolist(), strict=True):
        row.sort()
        median, eighth = row[len(row) // 2], len(row) // 8
        if not (row[~eighth] - row[eighth] < crowded and abs(median) < 100 * widest):
            return None
        lo, hi = max(median - widest, lo), min(median + widest, hi)
        unit = 2.0 ** math.frexp(hi - lo + 32)[1] / 8
        lo, hi = unit * (lo // unit), unit * (hi // unit + 1)
        box.append(((lo + hi) / 2, (hi - lo) / 2))
    return tuple(box)


@lru_cache(maxsize=8)
def _mixture(channel: Channel, box: _Box, grade: _Grade) -> _Mixture | None:
    depth, reach, _, precision = grade
    near_m, near_y = (Near(np.array([middle]), half + reach) for middle, half in box)
    nodes = shared_nodes(channel, near_m, near_y, depth)
    if nodes is None:
        return None
    (m, width), (y, height) = box
    a, r, ones = nodes.z - m, nodes.f - y, np.ones(nodes.z.size)
    if channel.wanted in ((), (M,)):
        moments = np.array([ones, a][: 1 + len(channel.wanted)]) * nodes.weight
    else:
        moments = np.array([ones, a, r, a * a, r * r, *nodes.gradient]) * nodes.weight
        moments = np.concatenate([moments, nodes.flow - r * moments[1 + SENSOR :]])
    quadric = np.array([-0.5 * (a * a + r * r), a, r, ones])
    # Any direction is valid. The diagonal that the curve follows leaves the fewest nodes in reach.
    diagonal = math.hypot(width, height)
    rise = math.copysign(height, a.dot(r) * a.size - a.dot(ones) * r.dot(ones))
    direction = np.array([width, rise]) * (_KEYS / diagonal**2)
    place = direction.dot(quadric[1:3])
    order, (middle, half) = place.argsort(), np.array(box).T[..., None]
    return _Mixture(
        middle,
        half,
        direction,
        reach * _KEYS / diagonal + 1,
        place[order],
        quadric.take(order, 1).T,
        moments.take(order, 1),
        nodes.precision(precision),
    )


def _sums(mixture: _Mixture, points: Array, most: int) -> Array | None:
    """Σ exp(-distance² / 2) times each moment, over the nodes that may be within reach."""
    place = mixture.direction.dot(points).astype(np.int16)
    order = place.argsort(kind="stable")
    tiles = _tiles(mixture, place.take(order))
    entries = sum([(stop - start) * (hi - lo) for start, stop, lo, hi in tiles])
    if entries > most * (order.size + 500):
        return None
    columns, sums = np.ones((4, order.size)), np.empty((len(mixture.moments), order.size))
    a, r = points.take(order, 1, columns[1:3], "clip")
    columns[3] = -0.5 * (a * a + r * r)
    for start, stop, lo, hi in tiles:
        kernel = mixture.quadric[lo:hi] @ columns[:, start:stop]
        np.exp(kernel, out=kernel, dtype=mixture.precision, casting="same_kind")
        np.matmul(mixture.moments[:, lo:hi], kernel, out=sums[:, start:stop])
    back = np.empty_like(order)
    back[order] = np.arange(order.size)
    return sums.take(back, 1)


def _tiles(mixture: _Mixture, place: np.ndarray) -> list[tuple[int, int, int, int]]:
    """Runs of sorted samples and of their nodes, each as dear in spare entries as in calls."""
    passed = mixture.place.searchsorted(place[::4])
    shares = np.sqrt((passed[1:] - passed[:-1]) * (4 / _TILE)) + 4 / _TALLEST
    tile = shares.cumsum().astype(int)
    inner = [4 * end + 6 for end in (tile[1:] != tile[:-1]).nonzero()[0].tolist()]
    starts, stops = [0, *inner], [*inner, place.size]
    ends = [place.item(start) - mixture.reach for start in starts]
    ends += [place.item(stop - 1) + mixture.reach for stop in stops]
    nodes = mixture.place.searchsorted(ends).tolist()
    return list(zip(starts, stops, nodes[: len(starts)], nodes[len(starts) :], strict=True))


def _scores(channel: Channel, points: Array, means: Array) -> Array:
    """From the posterior means of a, r, a², r² and the two parts of each sensor score."""
    scores = np.empty((len(channel.wanted), points.shape[1]))
    for row, coordinate in zip(scores, channel.wanted, strict=True):
        axis = 0 if coordinate in (M, LOG_STD_V) else 1
        own = points[axis]
        if coordinate in (M, Y):
            np.divide(means[axis] - own, (channel.v.std, channel.e.std)[axis], row)
        elif coordinate in (LOG_STD_V, LOG_STD_E):
            np.add(means[coordinate] - 1, own * (own - 2 * means[axis]), row)
        else:
            np.add(own * means[coordinate], means[coordinate + channel.curve.size], row)
    return scores
