"""The density of outputs that are each taken alone, and its scores."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import slices
from symwiener.numeric.laws import UNIFORM_EDGE
from symwiener.numeric.likelihood.channel import (
    LOG_STD_E,
    LOG_STD_V,
    SENSOR,
    Channel,
    M,
    ScaledLaw,
    Y,
)
from symwiener.numeric.predictor.arguments import (
    LAW_CODES,
    MOST_SAMPLES,
    WHITE,
    WIDTH,
    Observations,
    Results,
    StateSpace,
    as_duals,
    beliefs,
    in_turns,
    workspace,
)
from symwiener.numeric.predictor.pieces import Scale
from symwiener.numeric.predictor.sensor import Sensor, sensor_at

_SAME_LEVEL = 1e-12  # with no e, outputs that agree about this well are equal
_OCTAVES = 6  # of the outputs that share one such tolerance
_FOR_SCORES = 1e3  # times what v does to y: the least size of y, since the scores cancel to it
_USUAL_COST = 20.0  # of v alone, within which the sensor is fitted in advance
_UNSURE = 512  # samples for which it is then refined together


def evaluate(channel: Channel, m: Array, y: Array, depth: float) -> tuple[Array, Array]:
    """log p(y | m), and its derivative in each wanted coordinate."""
    if channel.atoms:
        return _sum_over_atoms(channel, m, y)
    if channel.e.std == 0:
        return _without_e(channel, m, y, depth)
    rows = np.full((1 + len(channel.wanted), m.size), np.nan)
    v, e = channel.v, channel.e
    reach, is_gaussian = v.std * float(v.unit.reach(_USUAL_COST)), v.law == e.law == "gaussian"
    for part in slices(m.size, MOST_SAMPLES):
        lo, hi = m[part].min() - reach, m[part].max() + reach
        scale = Scale.of(lo, hi, v.std, e.std, depth, is_gaussian=is_gaussian)
        if sensor := sensor_at(channel.curve, scale):
            rows[:, part] = _integrals(channel, sensor, m[part], y[part], depth)
    return rows[0], rows[1:]


def _integrals(channel: Channel, sensor: Sensor, m: Array, y: Array, depth: float) -> Array:
    """Again on a finer sensor, for the samples that may need it."""
    rows, is_unsure, _ = _run(channel, sensor, m, y, depth)
    (unsure,) = is_unsure.nonzero()
    for part in slices(unsure.size, _UNSURE) if unsure.size else ():
        left, finer = unsure[part], sensor
        while left.size:
            rows[:, left], is_unsure, is_wanted = _run(channel, finer, m[left], y[left], depth)
            if not (found := finer.finer(is_wanted)):
                break
            left, finer = left[is_unsure], found
    return rows


def _run(
    channel: Channel, sensor: Sensor, m: Array, y: Array, depth: float
) -> tuple[Array, np.ndarray, np.ndarray]:
    from symwiener.numeric.predictor.forward import run

    samples, own = Observations(np.array([m], float), np.array([y], float), depth), beliefs(1, 1)
    rows, is_unsure = np.empty((1 + len(channel.wanted), m.size)), np.zeros(m.size, bool)
    for lanes, (space, chain) in zip(in_turns(len(channel.wanted)), _seeded(channel), strict=True):
        pieces, results = sensor.with_lanes(chain), Results(rows[lanes], is_unsure)
        run(space, pieces, samples, results, own.now, own.now, own, workspace())
        rows[lanes] = results.log_density
    return rows, is_unsure, pieces.is_wanted


@lru_cache(maxsize=8)
def _seeded(channel: Channel) -> list[tuple[StateSpace, Array]]:
    """For each turn: the noises and the sensor's chain rule, with a coordinate in each lane."""
    seeds = np.eye(1 + SENSOR + channel.curve.size)[[0, *(1 + k for k in channel.wanted)]]
    laws, found = (LAW_CODES[channel.v.law], LAW_CODES[channel.e.law]), []
    for lanes in in_turns(len(channel.wanted)):
        one, *units = as_duals(seeds, lanes)
        cov = np.zeros((2, 2, WIDTH))
        cov[0, 0] = channel.v.std**2 * (one + 2 * units[LOG_STD_V])
        cov[1, 1] = channel.e.std**2 * (one + 2 * units[LOG_STD_E])
        space = StateSpace(WHITE, *laws, np.array([units[M], -units[Y]]), cov)
        found.append((space, np.array([one, *units[SENSOR:]])))
    return found


def _without_e(channel: Channel, m: Array, y: Array, depth: float) -> tuple[Array, Array]:
    """A uniform e of the size of rounding stands in for none.

    At the level of a flat stretch y has a mass, so there the density falls as that e widens.
    """
    (above, below), wanted = channel.around(m), tuple(sorted({*channel.wanted, LOG_STD_E}))
    swing = np.abs(above - below).mean() or np.abs(above).mean() or 1.0
    sizes = np.where(y, np.abs(y), swing) + bool(channel.wanted) * _FOR_SCORES * swing
    octaves = np.frexp(sizes)[1] // _OCTAVES * _OCTAVES + _OCTAVES // 2
    log_p, scores = np.empty(m.size), np.empty((len(wanted), m.size))
    for octave in np.unique(octaves):
        e, own = ScaledLaw("uniform", np.ldexp(_SAME_LEVEL, octave)), octaves == octave
        found = evaluate(replace(channel, e=e, wanted=wanted), m[own], y[own], depth)
        is_mass = found[1][wanted.index(LOG_STD_E)] < -0.99
        log_p[own], scores[:, own] = found[0] + is_mass * np.log(2 * UNIFORM_EDGE * e.std), found[1]
    return log_p, scores[[wanted.index(coordinate) for coordinate in channel.wanted]]


def _sum_over_atoms(channel: Channel, m: Array, y: Array) -> tuple[Array, Array]:
    """Where v is discrete there is no integral: p is the mean of p_e(y − f(m + v))."""
    curve, e, v = channel.curve, channel.e, channel.v.std * np.array(channel.atoms)[:, None]
    r = (y - curve.value(z := m + v)) / e.std
    logs = e.unit.log(r)
    log_p = np.logaddexp.reduce(logs)
    scores = np.empty((len(channel.wanted), m.size))
    if channel.wanted:
        shares, pull = np.exp(logs - log_p), e.unit.pull(r) / e.std
        by_m = pull * curve.slope(z)
        every = [
            by_m,
            -pull,
            by_m * v,
            pull * r * e.std - 1,
            *(pull * g for g in curve.gradient(z)),
        ]
        scores[:] = [(shares * every[coordinate]).sum(0) for coordinate in channel.wanted]
    return log_p - np.log(len(v) * e.std), scores
