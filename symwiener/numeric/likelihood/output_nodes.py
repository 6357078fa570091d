"""One set of nodes in y for the integrals of p(y | m) at many m, under Gaussian noises."""

import numpy as np
from numpy.polynomial import legendre

from symwiener.numeric.arrays import Array, counted
from symwiener.numeric.likelihood.channel import Channel
from symwiener.numeric.likelihood.curve import turns
from symwiener.numeric.likelihood.edges import both_sides
from symwiener.numeric.likelihood.nodes import Near

_REACH = 6.25  # in σv and σe
_STEP = 0.25  # in σv, of the table from which the nodes in y are placed
_NODES, _WEIGHTS = legendre.leggauss(16)
_PANEL = 7.5  # in y, as a multiple of the width of the narrowest feature
_SHARP = 0.6  # σe: where a peak gives way to the density around it, the scores turn fast
_SMOOTH = 3.0  # a table in which the spread changes by less at each step shows every turn
_MOST_PANELS = 512
_MOST_EDGES = 2048
_LARGEST = 1e7  # z / σv and f / σe: beyond it their rounding shows against the noise


def output_nodes(channel: Channel, a: Array) -> tuple[Array, Array] | None:
    """Nodes and weights in y / σe, on panels that shrink towards each narrow feature of p.

    `a` is m / σv. None if they would be too many.
    """
    if not np.abs(a).max() < _LARGEST:
        return None
    level, spread, width = _features(channel, a)
    if not np.abs(level).max() < _LARGEST:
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
    sharp = np.empty(0) if change.max() < _SMOOTH else turns(curve, z[0], z[-1], std_v)
    if curve.edges is not None:
        edges = curve.edges.within(z[:1], z[-1:], _MOST_EDGES).z
        sharp = np.concatenate([sharp, *both_sides(edges, std_v)])
    sharp = sharp[Near(z, std_v).meets(sharp, 0.0)]
    level = curve.value(np.concatenate([z, sharp])) / channel.e.std
    width = np.hypot(1, np.maximum(spread - np.minimum(change, _SMOOTH), 0))
    return level, np.append(spread, 0 * sharp), np.append(width, 0 * sharp + _SHARP)
