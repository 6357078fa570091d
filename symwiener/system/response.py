"""What the dynamics make of an input: of a given one from rest, or of one drawn from a law."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter, impulse_response, settling_time
from symwiener.system.compiled import System
from symwiener.system.problem import Problem
from symwiener.system.record import Experiment, Record

MAX_MEMORY = 200_000


class Responses(NamedTuple):
    """m and each ∂m/∂θ, a row each, as a mean plus filtered unit white noise."""

    impulse: Array
    mean: Array


def response(system: System, theta: Array, u: Array) -> Array:
    """m from rest."""
    numerator, denominator, offset = system.transfer(theta)
    return apply_filter(numerator, denominator, u) + offset


@lru_cache(maxsize=256)
def law_filter(law: Law) -> tuple[Array, Array]:
    """The filter that makes a law with no symbols out of unit white noise."""
    numerator = np.array(law.transfer.numerator, dtype=float) * float(law.std)
    return numerator, np.array(law.transfer.denominator, dtype=float)


def responses(system: System, theta: Array, law: Law, length: int | None = None) -> Responses:
    """The stationary m and its gradient. By default they are followed until they have settled."""
    colour = law_filter(law)
    if length is None:
        poles = np.convolve(system.transfer(theta)[1], colour[1])
        length = system.memory + len(colour[0]) + settling_time(poles, 1e-7)
    if length > MAX_MEMORY:
        raise SymwienerError(
            f"The dynamics and the input's filter take {length:,} samples to settle, and the limit "
            f"for an average over a law is {MAX_MEMORY:,}. Give the input as an array."
        )
    offset = system.coefficients(theta)[:, -1]
    impulse = (
        response_and_gradient(system, theta, impulse_response(*colour, length)) - offset[:, None]
    )
    return Responses(impulse, float(law.mean) * steady_gain(system, theta) + offset)


def response_and_gradient(system: System, theta: Array, u: Array) -> Array:
    """m from rest, and below it ∂m/∂θ."""
    u = np.concatenate((np.zeros(max(system.memory - system.order, 0)), u))
    problem = Problem(system, Record((Experiment(u, np.zeros_like(u)),)), from_rest=True)
    return np.hstack([np.vstack((block.m, block.dm)) for block in problem.blocks(theta)])


def steady_gain(system: System, theta: Array) -> Array:
    """G(1) = B(1)/A(1), and below it ∂G(1)/∂θ."""
    table, taps = system.coefficients(theta), len(system.lags)
    b, a = table[:, :taps].sum(1), table[:, taps:-1].sum(1)
    denominator, a[0] = 1 + a[0], 0
    return (b - a * b[0] / denominator) / denominator
