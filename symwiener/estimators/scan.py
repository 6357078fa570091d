"""Given the shape of m, a coarse search for its gain, its offset and the sensor's parameters."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import sympy as sp

from symwiener.estimators.space import Space
from symwiener.estimators.system import Compiled, System
from symwiener.model.symbols import m, x
from symwiener.numeric.arrays import Array
from symwiener.symbolic.calculus import derivative, pointwise

_SAMPLES = 128
_ELITE = 4


class Sensor(NamedTuple):
    """f as a known part plus a basis function for each parameter that enters it linearly."""

    linear: list[int]
    nonlinear: list[int]
    parts: Compiled
    landmarks: Array  # where m may be centred: zero, and the numbers written in f


class Scanned(NamedTuple):
    gain: float
    offset: float
    theta: Array


@lru_cache(maxsize=256)
def sensor_of(system: System) -> Sensor:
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
    return Sensor(linear, [index for index in own if index not in linear], parts, landmarks)


def scan(
    space: Space,
    theta: Array,
    signal: Array,
    y: Array,
    offset: float | None,
    free_gain: bool,
    seed: int,
) -> Scanned:
    """The best of many f(gain·signal + offset), drawn at random and then about the best so far.

    An offset of None is unknown. A candidate is a column: the spread of m, where its centre lies
    in units of that spread, and the nonlinear parameters.
    """
    sensor = sensor_of(space.system)
    unknowns = free_gain + (offset is None) + len(sensor.nonlinear)
    if not unknowns and not sensor.linear:
        return Scanned(1.0, offset or 0.0, theta)
    stride = max(len(y) // (_SAMPLES * (1 + len(sensor.linear + sensor.nonlinear) // 2)), 1)
    signal, y = signal[::stride], y[::stride]
    centre = signal.sum() / len(signal)
    size = np.sqrt((signal - centre).dot(signal - centre) / len(signal))
    size = size if size > 1e-9 * abs(centre) else abs(centre) or 1.0
    unit = (signal - centre * (offset is None)) / size

    def costs(candidates: Array) -> tuple[Array, Array]:
        spread, shift, *values = candidates[:, :, None]
        z = spread * unit + (spread * shift if offset is None else offset)
        arguments = list(theta)
        for index, value in zip(sensor.nonlinear, values, strict=True):
            arguments[index] = value
        cost, coefficients = _project(y, z, *sensor.parts(z, *arguments))
        # A sensor that hides the gain, such as a relay, leaves a tie for the plainest to win.
        cost *= 1 + 1e-3 * np.abs(np.log(np.abs(spread[:, 0])))
        return np.where(cost >= 0, cost, np.inf), coefficients

    normal, uniform = _draws(2 + len(sensor.nonlinear), 40 * unknowns**2 or 1, seed)
    candidates = _first_candidates(normal[0], uniform, size, free_gain, y, sensor.landmarks)
    fixed = [0] * (not free_gain) + [1] * (offset is not None)
    for step, noise in zip((0.5, 0.2, 0.1)[:unknowns], normal[1:], strict=False):
        elite = candidates[:, costs(candidates)[0].argsort()[:_ELITE]]
        parents = elite[:, np.arange(noise.shape[1] * 2 // 3) % _ELITE]
        moves = step * noise[:, : parents.shape[1]]
        moves[fixed], moves[:, :_ELITE] = 0, 0
        candidates = parents * np.exp(moves)
        candidates[1] = parents[1] + moves[1]
    cost, coefficients = costs(candidates)
    for best in cost.argsort()[:20]:
        spread, shift, *values = candidates[:, best]
        found = theta.copy()
        found[sensor.nonlinear], found[sensor.linear] = values, coefficients[best]
        if not sensor.nonlinear or space.holds(space.clip(found)):
            break
    gain = spread / size
    return Scanned(gain, spread * shift - gain * centre if offset is None else offset, found)


def _first_candidates(
    normal: Array, uniform: Array, size: float, free_gain: bool, y: Array, landmarks: Array
) -> Array:
    """Each nonlinear parameter is tried as a level of m, a level of y, or a gain."""
    count = normal.shape[1]
    spread = np.full(count, size)
    if free_gain:
        # Dense about one and sparse out to 10⁸, with both signs.
        position = np.linspace(-1, 1, count // 2).repeat(2)
        spread = 10 ** (3 * position + 5 * position**3) * (1 - 2 * (np.arange(count) & 1))
    landmark = landmarks[(uniform[1] * len(landmarks)).astype(int)]
    rows = [spread, landmark / spread + 1.5 * normal[1] * np.where(uniform[0] < 0.9, 1, 10)]
    for deviate, kind in zip(normal[2:], uniform[2:], strict=True):
        across = np.abs(spread)
        levels = [
            across * deviate + spread * rows[1],
            across * np.abs(deviate),
            np.exp(deviate) / across,
            -np.exp(deviate) / across,
            y.mean() + y.std() * deviate,
            y.std() / across * 2 * deviate,
            deviate,
        ]
        rows.append(np.choose((kind * len(levels)).astype(int), levels))
    return np.array(rows)


def _project(y: Array, z: Array, known: Array, *basis: Array) -> tuple[Array, Array]:
    """For each row of z, the least squared error over the linear parameters, and their values."""
    error = np.broadcast_to(y - known, z.shape)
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


@lru_cache(maxsize=256)
def _draws(rows: int, count: int, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    count = min(count, 600)
    return rng.standard_normal((4, rows, count)), rng.random((rows, count))
