"""What the dynamics make of an input that is drawn from a law."""

from typing import NamedTuple

from symwiener.errors import SymwienerError
from symwiener.model.input_laws import InputLaw, each
from symwiener.numeric.arrays import Array
from symwiener.numeric.bla.signals import interleaved
from symwiener.numeric.filtering import checked_decay_time, pole_radius
from symwiener.system.compiled import System
from symwiener.system.inputs import Clock
from symwiener.system.noise import Noise

MAX_MEMORY = 200_000


class Responses(NamedTuple):
    """m and each ∂m/∂θ, a row each: a mean plus the inputs' interleaved white noises, filtered."""

    impulse: Array
    mean: Array


def responses(system: System, theta: Array, law: InputLaw, dt: float | None) -> Responses:
    """The stationary m and its gradient, followed until they have settled."""
    dynamics, sources, step = system.dynamics, [Noise(one) for one in each(law)], dt or 1.0
    colours = (pole_radius(source.denominator) for source in sources)
    radius = max(dynamics.pole_radius(theta, step), *colours)
    order = dynamics.most_poles + max(len(source.denominator) for source in sources) - 1
    memory = dynamics.reach(theta, step)[1] + max(len(source.numerator) for source in sources)
    if (length := memory + checked_decay_time(radius, order, 1e-7)) > MAX_MEMORY:
        raise SymwienerError(
            f"The dynamics and the input's filter take {length:,} samples to settle, and the limit "
            f"for an average over a law is {MAX_MEMORY:,}. Give the input as an array."
        )
    jets = [
        path.jet(theta, source.impulse_response(length), Clock(length, dt))
        for path, source in zip(dynamics.paths, sources, strict=True)
    ]
    mean = dynamics.gains(theta).dot([source.mean for source in sources])
    return Responses(interleaved(jets), mean + dynamics.offset_dual(theta)[:, 0])
