"""What the dynamics make of an input that is drawn from a law."""

from typing import NamedTuple

from symwiener.errors import SymwienerError
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import checked_decay_time, pole_radius
from symwiener.system.compiled import System
from symwiener.system.noise import Noise

MAX_MEMORY = 200_000


class Responses(NamedTuple):
    """m and each ∂m/∂θ, a row each, as a mean plus filtered unit white noise."""

    impulse: Array
    mean: Array


def responses(system: System, theta: Array, law: Law) -> Responses:
    """The stationary m and its gradient, followed until they have settled."""
    dynamics, source = system.dynamics.plain, Noise(law)
    radius = max(dynamics.pole_radius(theta), pole_radius(source.denominator))
    order = dynamics.order + len(source.denominator) - 1
    length = dynamics.memory + len(source.numerator) + checked_decay_time(radius, order, 1e-7)
    if length > MAX_MEMORY:
        raise SymwienerError(
            f"The dynamics and the input's filter take {length:,} samples to settle, and the limit "
            f"for an average over a law is {MAX_MEMORY:,}. Give the input as an array."
        )
    mean = source.mean * dynamics.gain(theta) + system.dynamics.offset_dual(theta)[:, 0]
    return Responses(dynamics.jet(theta, source.impulse_response(length)), mean)
