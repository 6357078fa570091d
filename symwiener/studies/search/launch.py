"""Starting values for one structure, from the signal m that another structure found."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symwiener.criteria.moment_matching import LeastSquares
from symwiener.criteria.summed import Summed
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import stabilised
from symwiener.numeric.linear_fit import linear_fit, random_denominator
from symwiener.numeric.solver import damped_solve
from symwiener.studies.search.families import Guess
from symwiener.studies.search.structure import Orders, Structure, working_system
from symwiener.system.moments import moments_of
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
        m = signal_at(problem, point)
        signal = np.full(problem.record.length, np.nan)
        signal[problem.times()] = m + change
        denominator = problem.system.dynamics.plain.denominator(point[: problem.system.size])
        return cls(orders, denominator, signal, m.std())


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
    # The lead has no m in transit or in a gap, and without it an initial state runs wild.
    known = np.flatnonzero(~np.isnan(lead.signal))
    target = np.interp(np.arange(record.length), known, lead.signal[known])
    linear = Problem(system, record.replaced(y=np.where(np.isnan(record.joined.y), np.nan, target)))
    rule, offset = LeastSquares(moments_of(system), 0.0), system.names.index("d")
    y = problem.outputs()
    for denominator in _denominators(record, structure.orders, lead):
        feedback = {f"a{k}": value for k, value in enumerate(denominator[1:], 1)}
        point = np.array(
            [*(feedback.get(name, 0.0) for name in system.names), *[0] * problem.states]
        )
        if (here := Summed(linear, rule, None)(point)) is None:
            continue
        weights = here.move(damped_solve(here.information, here.score), 1.0)
        level, weights[offset] = weights[offset], 0
        signal = signal_at(problem, point + weights)
        centre, spread = signal.mean(), signal.std()
        if not 1e-9 * abs(centre) < spread < math.inf:
            continue
        kept = lead.sensor and lead.sensor._replace(gain=spread, offset=centre + level)
        if guess := kept or structure.family.guess((signal - centre) / spread, y):
            point += weights * guess.gain / spread
            values = {system.names[index]: point[index] for index in system.dynamic} | guess.values
            values["d"] = guess.offset - centre * guess.gain / spread
            yield Launch(guess, values, point[system.size :], spread)


def signal_at(problem: Problem, point: Array) -> Array:
    """m at the samples in use."""
    return problem.signals(point)[problem.times()]


def _denominators(record: Record, orders: Orders, lead: Lead) -> Iterator[Array]:
    """The lead's poles, cut or padded to number, and others that might explain its signal."""
    added = orders.poles - lead.orders.poles
    kept = stabilised(np.pad(lead.denominator, (0, max(added, 0)))[: orders.poles + 1])
    yield kept
    if not orders.poles or orders == lead.orders:
        return
    u = record.joined.u[0]
    target = np.nan_to_num(lead.signal - np.nanmean(lead.signal))
    yield linear_fit(u - u.mean(), target, np.array(orders.lags), kept, 6).denominator
    rng = np.random.default_rng(orders)
    for _ in range(2 * added):
        yield np.convolve(lead.denominator, random_denominator(rng, added))
