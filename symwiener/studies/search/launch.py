"""Starting values for one structure, from the signal m that another structure found."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import stabilised
from symwiener.numeric.linear_fit import linear_fit, random_denominator, regress
from symwiener.studies.search.families import Guess
from symwiener.studies.search.structure import Orders, Structure, working_system
from symwiener.system.problem import Problem
from symwiener.system.record import Record


class Lead(NamedTuple):
    """Where to set out from."""

    orders: Orders
    denominator: Array
    signal: Array  # what m should be at each sample of the record, or NaN
    spread: float  # of the m that was found
    sensor: Guess | None = None  # to keep, with the noise, in place of a fresh guess

    @classmethod
    def of(cls, orders: Orders, problem: Problem, point: Array, change: Array | float) -> "Lead":
        m = gathered(problem, point)[0]
        signal = np.full(problem.record.length, np.nan)
        signal[problem.times()] = m + change
        return cls(
            orders, problem.system.transfer(point[: problem.system.size])[1], signal, m.std()
        )


class Launch(NamedTuple):
    guess: Guess
    values: dict[str, float]  # of all but the noise
    states: Array
    spread: float  # of the part of the lead's signal that these dynamics can follow


def launches(record: Record, structure: Structure, lead: Lead) -> Iterator[Launch]:
    """Over given poles m is linear in the taps and states: regress, and then fit the sensor."""
    system = working_system(structure.orders, "x", 0)
    problem = Problem(system, record)
    if problem.n < 3 * problem.size:
        return
    # The lead may have skipped the first samples, and without them an initial state runs wild.
    known = np.flatnonzero(~np.isnan(lead.signal))
    target, offset = np.interp(problem.times(), known, lead.signal[known]), system.names.index("d")
    for denominator in _denominators(record, structure.orders, lead):
        feedback = {f"a{k}": value for k, value in enumerate(denominator[1:], 1)}
        point = problem.point(np.array([feedback.get(name, 0.0) for name in system.names]))
        _, gradient, y = gathered(problem, point)
        weights, _ = regress(gradient, target)
        level, weights[offset] = weights[offset], 0
        signal = weights @ gradient
        centre, spread = signal.mean(), signal.std()
        if not 1e-9 * abs(centre) < spread < math.inf:
            continue
        kept = lead.sensor and lead.sensor._replace(gain=spread, offset=centre + level)
        if guess := kept or structure.family.guess((signal - centre) / spread, y):
            point += weights * guess.gain / spread
            values = {system.names[index]: point[index] for index in system.dynamic} | guess.values
            values["d"] = guess.offset - centre * guess.gain / spread
            yield Launch(guess, values, point[system.size :], spread)


def gathered(problem: Problem, point: Array) -> tuple[Array, Array, Array]:
    """m, its gradient and y over the whole of a short record."""
    blocks = list(problem.blocks(point))
    if problem.is_one_block:
        return blocks[0].m, blocks[0].dm, blocks[0].y
    gradient, stop = np.zeros((problem.size, problem.n)), 0
    for block in blocks:
        gradient[problem.rows(block.number), stop : (stop := stop + len(block.y))] = block.dm
    return np.hstack([block.m for block in blocks]), gradient, problem.outputs()


def _denominators(record: Record, orders: Orders, lead: Lead) -> Iterator[Array]:
    """The lead's poles, cut or padded to number, and others that might explain its signal."""
    added = orders.poles - lead.orders.poles
    kept = stabilised(np.pad(lead.denominator, (0, max(added, 0)))[: orders.poles + 1])
    yield kept
    if not orders.poles or orders == lead.orders:
        return
    u = record.joined().u
    target = np.nan_to_num(lead.signal - np.nanmean(lead.signal))
    yield linear_fit(u - u.mean(), target, np.array(orders.lags), kept, 6).denominator
    rng = np.random.default_rng(orders)
    for _ in range(2 * added):
        yield np.convolve(lead.denominator, random_denominator(rng, added))
