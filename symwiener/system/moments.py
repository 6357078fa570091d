"""The conditional moments of y and their gradients, lambdified from the closed forms."""

from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
from sympy import Symbol

from symwiener.forms.compile import Compiled, compile_function, compile_jets
from symwiener.model.laws import Gaussian
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.conditional import conditional_forms
from symwiener.system.block import Block, Pairs, jet
from symwiener.system.compiled import System

ROUNDING = 1e-20  # a variance this small, relative to y², is rounding error

Approximation = Literal["exact", "taylor1", "taylor2", "noise-free"]
_TAYLOR_ORDERS = {"taylor1": 1, "taylor2": 2}


class Moments:
    """Functions of (m, *θ). Each is compiled when first used."""

    def __init__(self, system: System, approximation: Approximation) -> None:
        self.system, model = system, system.model
        v = Gaussian(0, model.v.mean) if approximation == "noise-free" else model.v.settling()
        self._bare = Wiener("1", model.sensor, v=v, e=model.e.settling())
        self._order = _TAYLOR_ORDERS.get(approximation)

    @cached_property
    def mean(self) -> Compiled:
        return self._compile("mean")

    @cached_property
    def mean_jet(self) -> Compiled:
        """μ, ∂μ/∂m, and ∂μ/∂θ at fixed m for each static parameter."""
        return self._compile("mean", with_jets=True)

    @cached_property
    def variance(self) -> Compiled:
        return self._compile("variance")

    @cached_property
    def values(self) -> Compiled:
        """μ and C."""
        return self._compile("mean", "variance")

    @cached_property
    def shape(self) -> Compiled:
        """M₃ and M₄."""
        return self._compile("third_moment", "fourth_moment")

    def jets(self, theta: Array, m: Array) -> tuple[Array, Array, Array, Array]:
        """μ, C, and their jets."""
        rows = jet(self._jets(m, *theta.tolist()), len(m))
        half = len(rows) // 2
        return rows[0], rows[half], rows[1:half], rows[half + 1 :]

    def gradients(self, theta: Array, block: Block) -> tuple[Array, Array, Array, Array]:
        """μ, C, and their gradients μ′ and C′."""
        mean, variance, *jets = self.jets(theta, block.m)
        d_mean, d_variance = (block.chain(self.system.static, one[0], one[1:]) for one in jets)
        return mean, variance, d_mean, d_variance

    def information(self, theta: Array, m: Array, slack: float = 1e-6) -> Pairs:
        """What the mean and the variance of y hold, μ′²/C + C′²/(2C²), which needs no integral.

        C is raised by the share `slack` of its mean, since it may vanish.
        """
        _, variance, d_mean, d_variance = self.jets(theta, m)
        variance = variance + (slack * variance.mean() + 1e-150)
        jets = d_mean / np.sqrt(variance), d_variance / (np.sqrt(2) * variance)
        return [(one, one) for one in jets]

    @cached_property
    def _jets(self) -> Compiled:
        return self._compile("mean", "variance", with_jets=True)

    def _compile(self, *names: str, with_jets: bool = False) -> Compiled:
        static = self.system.static
        arguments = (m, *(self.system.symbols[index] for index in static))
        function = _compiled(self._bare, self._order, arguments, names, with_jets)
        return lambda m, *theta: function(m, *map(theta.__getitem__, static))


@lru_cache(maxsize=1024)
def _compiled(
    bare: Wiener,
    order: int | None,
    arguments: tuple[Symbol, ...],
    names: tuple[str, ...],
    with_jets: bool,
) -> Compiled:
    """Once for a sensor and its noises, whatever the dynamics."""
    forms = conditional_forms(bare)
    variables = arguments if with_jets else ()
    if not order or "third_moment" in names:
        return compile_jets(forms, arguments, names, variables)
    taylor = dict(zip(("mean", "variance"), forms.taylor(order), strict=True))
    jets = ((taylor[name], *(derivative(taylor[name], one) for one in variables)) for name in names)
    return compile_function(arguments, sum(jets, ()))


@lru_cache(maxsize=512)
def moments_of(system: System, approximation: Approximation = "exact") -> Moments:
    return Moments(system, approximation)
