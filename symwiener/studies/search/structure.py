"""The structures that a search moves between, and each as a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from symwiener.model.paths import U
from symwiener.model.symbols import q, s
from symwiener.model.wiener import Wiener
from symwiener.studies.search.actuators import Actuator
from symwiener.studies.search.families import Family, Guess, Linear
from symwiener.system.problem import Initial

MAX_POLES = 8
MAX_TAPS = 16
MAX_DELAY = 100
OFFSET = sp.Symbol("d")
BALANCE = sp.Symbol("u0")  # the input at which an integrating plant stands still

# Changes of (delay, taps, poles), each tried both ways.
_IN_Q = (
    *((0, 1, 1), (0, 1, 0), (1, -1, 0), (0, 0, 1), (1, 0, 0)),
    *((0, 2, 2), (0, -1, 1), (0, 0, 2), (0, 2, 0), (-1, 1, 1)),
)
_IN_S = ((0, 1, 1), (0, 1, 0), (0, 0, 1), (1, 0, 0), (1, -1, 0), (0, 2, 2))


class Branch(NamedTuple):
    """What one input passes through. In s, a `delay` of one stands for an unknown dead time."""

    delay: int
    taps: int
    poles: int
    integrates: bool = False
    actuator: Actuator | None = None


class Structure(NamedTuple):
    branches: tuple[Branch | None, ...]  # None for an input that is left out, or for given dynamics
    family: Family = Linear()
    initial: Initial = "unknown"
    has_v: bool = False

    @property
    def is_linear(self) -> bool:
        return self.family == Linear() and not any(one and one.actuator for one in self.branches)

    @property
    def order(self) -> int:
        """The highest of any input."""
        return max((one.poles + one.integrates for one in self.branches if one), default=0)

    def with_branch(self, number: int, branch: Branch | None) -> "Structure":
        branches = (*self.branches[:number], branch, *self.branches[number + 1 :])
        return self._replace(branches=branches)


@dataclass(frozen=True)
class Scope:
    """The class that is searched."""

    names: tuple[str, ...]  # of the inputs, if they have any
    is_continuous: bool
    max_order: int = MAX_POLES
    max_delay: int = MAX_DELAY  # in samples
    given: Wiener | None = None  # whose dynamics are kept

    def allows(self, branch: Branch) -> bool:
        delay, taps, poles, integrates, _ = branch
        if min(delay, poles) < 0 or taps < 1 or poles + integrates > self.max_order:
            return False
        if self.is_continuous:  # behind a dead time, a direct term would move in jumps
            return delay <= min(self.max_delay, 1) and taps + delay <= poles + integrates + 1
        return delay <= self.max_delay and taps <= min(MAX_TAPS, 2 * self.max_order + 1)

    def neighbours(self, branch: Branch) -> Iterator[Branch]:
        for move in _IN_S if self.is_continuous else _IN_Q:
            for sign in (1, -1):
                delay, taps, poles = (a + sign * b for a, b in zip(branch[:3], move, strict=True))
                if self.allows(other := branch._replace(delay=delay, taps=taps, poles=poles)):
                    yield other
        # An integrator comes or goes, alone or in exchange for a pole.
        for poles in (branch.poles + (1 if branch.integrates else -1), branch.poles):
            if self.allows(other := branch._replace(poles=poles, integrates=not branch.integrates)):
                yield other

    def inputs_of(self, structure: Structure) -> list[int]:
        """The positions of those that it uses."""
        return [k for k, branch in enumerate(structure.branches) if branch or self.given]

    def suffix(self, number: int) -> str:
        return f"_{number + 1}" if len(self.names) > 1 else ""


@lru_cache(maxsize=1024)
def model_of(
    scope: Scope,
    branches: tuple[Branch | None, ...],
    sensor: str,
    var_v: float | str | None,
    var_e: float | str | None,
) -> Wiener:
    """With the offset d, unless an integrator has a level that stands for it."""
    noises = {"var_v": var_v, "var_e": var_e}
    if scope.given:
        return scope.given.replace(sensor=sensor, **noises)
    dynamics, actuators, has_balance = {}, {}, False
    for number, branch in enumerate(branches):
        if branch:
            name, suffix = scope.names[number] if scope.names else "", scope.suffix(number)
            dynamics[name] = (_in_s if scope.is_continuous else _in_q)(branch, suffix)
            actuators[name] = branch.actuator.expression(suffix) if branch.actuator else U
            if branch.integrates and not has_balance:
                actuators[name], has_balance = actuators[name] - BALANCE, True
    g, h = (one if scope.names else one[""] for one in (dynamics, actuators))
    return Wiener(g, sensor, actuator=h, offset=0 if has_balance else OFFSET, **noises)  # type: ignore[arg-type]


def working_model(scope: Scope, structure: Structure, guess: Guess) -> Wiener:
    """With the variances themselves as parameters, or with none for least squares."""
    if not structure.has_v:
        return model_of(scope, structure.branches, guess.text, 0, 1)
    var_v, var_e = (
        name if known is None else known
        for name, known in (("var_v", guess.var_v), ("var_e", guess.var_e))
    )
    return model_of(scope, structure.branches, guess.text, var_v, var_e)


def _in_q(branch: Branch, suffix: str) -> sp.Expr:
    """B/A, in which bₖ and aₖ multiply the k-th delay."""
    lags = range(branch.delay, branch.delay + branch.taps)
    ratio = _sum("b", lags, suffix, 1 / q) / (
        1 + _sum("a", range(1, branch.poles + 1), suffix, 1 / q)
    )
    return ratio / (1 - 1 / q) if branch.integrates else ratio


def _in_s(branch: Branch, suffix: str) -> sp.Expr:
    """The same in powers of s, so that b₀ is the static gain."""
    below = (1 + _sum("a", range(1, branch.poles + 1), suffix, s)) * s ** int(branch.integrates)
    dead_time = sp.exp(-sp.Symbol(f"L{suffix}") * s * branch.delay)
    return _sum("b", range(branch.taps), suffix, s) * dead_time / below


def _sum(letter: str, powers: range, suffix: str, variable: sp.Expr) -> sp.Expr:
    return sp.Add(*(sp.Symbol(f"{letter}{k}{suffix}") * variable**k for k in powers))
