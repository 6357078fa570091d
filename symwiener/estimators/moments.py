"""The conditional moments of y and their gradients, lambdified from the closed forms."""

from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
from sympy import Expr

from symwiener.compile import compile_moments
from symwiener.estimators.problem import Block
from symwiener.estimators.system import Compiled, System
from symwiener.model.laws import Gaussian
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.symbolic.conditional import conditional_forms

Approximation = Literal["exact", "taylor1", "taylor2", "noise-free"]


class Moments:
    """Functions of (m, *θ). Each is compiled when first used."""

    def __init__(self, system: System, approximation: Approximation) -> None:
        self.system, model = system, system.model
        if approximation == "noise-free":
            model = Wiener("1", model.sensor, v=Gaussian(0, model.v.mean), e=model.e)
        self._forms = conditional_forms(model)
        self._order = {"taylor1": 1, "taylor2": 2}.get(approximation)

    @cached_property
    def mean(self) -> Compiled:
        return self._compile(self._form(0))

    @cached_property
    def mean_jet(self) -> Compiled:
        """μ, ∂μ/∂m, and ∂μ/∂θ at fixed m for each static parameter."""
        return self._compile(*self.system.jet(self._form(0)))

    @cached_property
    def values(self) -> Compiled:
        """μ and C."""
        return self._compile(self._form(0), self._form(1))

    @cached_property
    def jets(self) -> Compiled:
        """The jet of μ, then that of C."""
        return self._compile(*self.system.jet(self._form(0)), *self.system.jet(self._form(1)))

    @cached_property
    def shape(self) -> Compiled:
        """M₃ and M₄."""
        return self._compile(self._forms.third_moment, self._forms.fourth_moment)

    def gradients(self, theta: Array, block: Block) -> tuple[Array, Array, Array, Array]:
        """μ, C, and their gradients μ′ and C′."""
        jets, static = self.jets(block.m, *theta), self.system.static
        mean, variance = jets[: len(jets) // 2], jets[len(jets) // 2 :]
        return (
            mean[0],
            variance[0] + np.zeros_like(block.m),
            block.chain(static, mean[1], mean[2:]),
            block.chain(static, variance[1], variance[2:]),
        )

    def _compile(self, *forms: Expr) -> Compiled:
        if self._order:
            return self.system.compile(*forms)
        return compile_moments(self._forms, (m, *self.system.symbols), forms)

    def _form(self, which: int) -> Expr:
        if self._order:
            return self._forms.taylor(self._order)[which]
        return self._forms.variance if which else self._forms.mean


@lru_cache(maxsize=512)
def moments_of(system: System, approximation: Approximation = "exact") -> Moments:
    return Moments(system, approximation)
