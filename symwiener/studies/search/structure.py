"""The structures that a search moves between."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from symwiener.model.laws import Gaussian, Law
from symwiener.model.wiener import Wiener
from symwiener.studies.search.families import Family
from symwiener.system.compiled import System, system_of

MAX_POLES = 8
MAX_TAPS = 16
MAX_DELAY = 100

# Changes of (delay, taps, poles), each tried both ways.
_MOVES = (
    (1, 0, 0),
    (1, -1, 0),
    (0, 1, 0),
    (0, 2, 0),
    (0, 0, 1),
    (0, 0, 2),
    (0, 1, 1),
    (0, -1, 1),
    (-1, 1, 1),
    (0, 2, 2),
    (0, -2, 2),
)


class Orders(NamedTuple):
    delay: int
    taps: int
    poles: int

    @property
    def lags(self) -> range:
        return range(self.delay, self.delay + self.taps)

    @property
    def is_allowed(self) -> bool:
        return (
            0 <= self.delay <= MAX_DELAY
            and 1 <= self.taps <= MAX_TAPS
            and 0 <= self.poles <= MAX_POLES
        )

    def neighbours(self) -> Iterator["Orders"]:
        for move in _MOVES:
            for sign in (1, -1):
                other = Orders(*(own + sign * step for own, step in zip(self, move, strict=True)))
                if other.is_allowed:
                    yield other

    def larger(self) -> Iterator["Orders"]:
        """The neighbours that can do all that these orders can."""
        for other in self.neighbours():
            if other.poles >= self.poles and set(other.lags) >= set(self.lags):
                yield other

    def dynamics(self) -> str:
        """B/A, in which bₖ and aₖ multiply the k-th delay."""
        numerator = " + ".join(f"b{k}*q**-{k}" for k in self.lags)
        feedback = "".join(f" + a{k}*q**-{k}" for k in range(1, self.poles + 1))
        return f"({numerator})/(1{feedback})"


class Structure(NamedTuple):
    orders: Orders
    family: Family


@lru_cache(maxsize=1024)
def working_system(
    orders: Orders, sensor: str, var_v: float | None, var_e: float | None = None
) -> System:
    """With a free offset d, and the variances themselves as parameters where there is any v.

    A variance of None is unknown.
    """
    v, e = _noises(var_v, var_e)
    return system_of(Wiener(orders.dynamics(), sensor, v=v, e=e, offset="d"))


@lru_cache(maxsize=8)
def _noises(var_v: float | None, var_e: float | None) -> tuple[Law, Law]:
    e = Gaussian(1 if var_v == 0 else "var_e" if var_e is None else var_e)
    return Gaussian("var_v" if var_v is None else var_v), e
