"""Given the shape of m, a coarse search for its gain, its offset and the sensor's parameters."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from symwiener.fitting.coordinates.space import Space
from symwiener.forms.compile import Compiled
from symwiener.model.symbols import m, x
from symwiener.numeric.arrays import Array
from symwiener.symbolic.calculus import derivative, pointwise
from symwiener.system.compiled import System
from symwiener.system.record import Record

_SAMPLES = 100
_ELITE = 4


class SensorBasis(NamedTuple):
    """f as a known part plus a basis function for each parameter that enters it linearly."""

    linear: list[int]
    nonlinear: list[int]
    parts: Compiled
    landmarks: Array  # where m may be centred: zero, and the numbers written in f


class Draws(NamedTuple):
    """The random part of a scan, which does not depend on the data."""

    spread: Array
    like_y: Array  # 1 where m is tried in the units of y, and 0 elsewhere
    at_y: Array  # 1 where it is also centred on y
    landmark: Array
    shift: Array
    nonlinear: list[tuple[Array, Array]]  # a normal deviate, and a uniform one to pick its kind
    rounds: list[tuple[np.ndarray, Array, Array]]  # each child's parent by rank, and its move


class Proposal(NamedTuple):
    theta: Array
    signal: Array | None = None  # m at every time, if the initial states have a part in it


class Scanned(NamedTuple):
    gain: float
    offset: float
    theta: Array


@lru_cache(maxsize=256)
def sensor_of(system: System) -> SensorBasis:
    f = pointwise(system.model.sensor).xreplace({x: m}) + system.model.e.mean
    own = [index for index in system.indices_in([f]) if index not in system.dynamic]
    basis: dict[sp.Symbol, sp.Expr] = {}
    for symbol in (system.symbols[index] for index in own):
        slope = derivative(f, symbol)
        if not (
            slope.has(symbol, *basis) or slope == 0 or any(b.has(symbol) for b in basis.values())
        ):
            basis[symbol] = slope
    linear = [index for index in own if system.symbols[index] in basis]
    parts = system.compile(f.xreplace(dict.fromkeys(basis, sp.S.Zero)), *basis.values())
    numbers = sorted(float(number) for number in f.atoms(sp.Number) if abs(number) > 3)
    landmarks = np.array([0.0] * (1 + len(numbers) // 2) + [*numbers, *np.negative(numbers)])
    return SensorBasis(linear, [index for index in own if index not in linear], parts, landmarks)


def scan(
    space: Space,
    record: Record,
    theta: Array,
    signal: Array,
    seed: int,
    free_gain: bool,
    free_offset: bool = False,
) -> Scanned:
    """The best of many f(gain·signal + offset), drawn at random and then about the best so far.

    With `free_offset`, even a known offset is searched for. A candidate is a column: the spread of
    m, its distance from a landmark in units of that spread, and that of each nonlinear parameter
    from an anchor.
    """
    y, output, written = record.joined.y, record.output_range, space.system.model.offset
    if record.missing:
        signal, y = signal[~np.isnan(y)], y[~np.isnan(y)]
    offset = None if free_offset or written.free_symbols else float(written)
    sensor = sensor_of(space.system)
    stride = max(len(y) // (_SAMPLES * (1 + len(sensor.linear + sensor.nonlinear) // 2)), 1)
    signal, y = signal[::stride], y[::stride]
    centre = signal.sum() / len(signal)
    centred = signal - centre
    size = math.sqrt(centred.dot(centred) / len(signal))
    size = size if size > 1e-9 * abs(centre) else abs(centre) or 1.0
    unit = (centred if offset is None else signal) / size

    def place(candidates: Array, anchors: Array) -> tuple[Any, Array]:
        """What is added to spread·unit, and the nonlinear parameters."""
        spread, shift = candidates[:2]
        added = anchors[0] + spread * shift if offset is None else offset
        if not sensor.nonlinear:
            return added, candidates[2:]
        middle = added if offset is None else added + spread * (centre / size)
        return added, candidates[2:] + anchors[1::2] + anchors[2::2] * middle

    def costs(candidates: Array, anchors: Array) -> tuple[Array, Array]:
        added, values = place(candidates[..., None], anchors[..., None])
        z = candidates[0, :, None] * unit
        if offset != 0:
            z += added
        arguments = list(theta)
        for index, value in zip(sensor.nonlinear, values, strict=True):
            arguments[index] = value
        cost, coefficients = _project(y, z, *sensor.parts(z, *arguments))
        # Where the gain hardly matters, as for a relay or a lone power, a plain one should win.
        spread = np.log(np.abs(candidates[0]))
        oddness = np.minimum(np.abs(spread), np.abs(spread - math.log(output[1])))
        return np.log(cost) + 0.04 * oddness, coefficients

    draws = _draws(space.system, free_gain, offset is None, seed)
    candidates, anchors = _first_candidates(draws, None if free_gain else size, *output)
    for parents, factors, shifts in draws.rounds:
        # Equal costs count once, or a plateau would supply every parent.
        ranked = np.unique(np.floor(20 * costs(candidates, anchors)[0]), return_index=True)[1]
        chosen = ranked.take(parents, mode="wrap")
        candidates, anchors = candidates[:, chosen] * factors, anchors[:, chosen]
        candidates[1] += shifts
    cost, coefficients = costs(candidates, anchors)
    for best in cost.argsort()[:20]:
        found = theta.copy()
        added, found[sensor.nonlinear] = place(candidates[:, best], anchors[:, best])
        found[sensor.linear] = coefficients[best]
        if not sensor.nonlinear or space.holds(space.clip(found)):
            break
    gain = candidates[0, best] / size
    return Scanned(gain, added - gain * centre if offset is None else offset, found)


def _first_candidates(
    draws: Draws, size: float | None, y_centre: float, y_scale: float
) -> tuple[Array, Array]:
    """Each nonlinear parameter is tried as a level of m, a level of y, a width or a gain."""
    spread = draws.spread * y_scale**draws.like_y if size is None else size + 0 * draws.spread
    rows, anchors = [spread, draws.shift], [draws.landmark + y_centre * draws.at_y]
    for deviate, kind in draws.nonlinear:
        across = np.abs(spread)
        kinds = [
            across * deviate,
            y_scale * deviate,
            across * np.abs(deviate),
            np.exp(deviate) / across,
            -np.exp(deviate) / across,
            y_scale / across * 2 * deviate,
            deviate,
        ]
        chosen = (kind * len(kinds)).astype(int)
        rows.append(np.choose(chosen, kinds))
        anchors += [y_centre * (chosen == 1), chosen == 0]  # a fixed level, and the share of m's
    return np.array(rows), np.array(anchors)


def _project(y: Array, z: Array, known: Array, *basis: Array) -> tuple[Array, Array]:
    """For each row of z, the least squared error over the linear parameters, and their values."""
    error = np.subtract(y, known, out=np.empty_like(z))
    coefficients = np.zeros((len(z), len(basis)))
    if basis:
        design = np.stack(np.broadcast_arrays(z, *basis)[1:], 1)
        norms = np.sqrt((design * design).sum(2))
        usable = (norms > 0) & np.isfinite(norms)
        norms[~usable] = 1
        design = np.where(usable[..., None], design / norms[..., None], 0)
        gram = design @ design.mT + 1e-11 * np.eye(len(basis))
        coefficients = np.linalg.solve(gram, design @ error[..., None])[..., 0]
        error = error - (coefficients[:, None] @ design)[:, 0]
        coefficients /= norms
    return np.vecdot(error, error), coefficients


@lru_cache(maxsize=1024)
def _draws(system: System, free_gain: bool, free_offset: bool, seed: int) -> Draws:
    sensor, rng = sensor_of(system), np.random.default_rng(seed)
    free = np.array([free_gain, free_offset, *[True] * len(sensor.nonlinear)])
    count = min(42 * free.sum() ** 2, 700) or 1
    # Both signs; dense about one and sparse out to 10⁸, and then about the scale of y.
    pair, wide = np.arange(count) // 2 + rng.random(), count * 5 // 14 or 1
    like_y = pair >= wide
    position = np.where(like_y, (pair - wide) / (count / 2 - wide + 1e-9), pair / wide) * 2 - 1
    decades = np.where(like_y, position, 3 * position + 5 * position**3)
    signs = (-1) ** np.arange(count)
    if sensor.linear and seed % 4 > 1:
        # Free coefficients can make up for a wrong gain, so some scans try only plain ones.
        decades, signs = position / 2, np.full(count, (-1) ** seed)
    at_y = (like_y | (not free_gain)) & (rng.random(count) < 0.5)
    rounds = []
    for step in (0.5, 0.2, 0.1)[: free.sum()]:
        moves = step * rng.standard_normal((len(free), count // 2)) * free[:, None]
        moves[:, :_ELITE] = 0
        shifts, moves[1] = moves[1].copy(), 0
        rounds.append((np.arange(count // 2) % _ELITE, np.exp(moves), shifts))
    return Draws(
        signs * 10**decades,
        1.0 * like_y,
        1.0 * at_y,
        rng.choice(sensor.landmarks, count) * ~at_y,
        rng.standard_normal(count) * rng.choice([1.5, 15], count, p=[0.9, 0.1]),
        [(rng.standard_normal(count), rng.random(count)) for _ in sensor.nonlinear],
        rounds,
    )
