"""The BLA at given values of the symbols, for any sensor, dynamics and laws."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from sympy import Dummy, Expr, Symbol

from symwiener.compile import compile_function, compile_moments
from symwiener.errors import SymwienerError
from symwiener.model.dynamics import Transfer
from symwiener.model.laws import Law
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.bla import CUMULANTS, Noises, Regression
from symwiener.numeric.filtering import (
    apply_filter,
    delayed,
    impulse_response,
    is_stable,
    settling_time,
)
from symwiener.numeric.lagged_scores import Source
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.expectation import Noise, expectation
from symwiener.symbolic.pieces import split
from symwiener.symbolic.sums import static_gain

MAX_LENGTH = 20_000  # of an impulse response
BLUR = Dummy("blur")


class BlaNumbers:
    """The compiled parts. A point holds the model's parameters, then those of the input's law."""

    def __init__(self, model: Wiener, law: Law) -> None:
        self.model, self.law, self.size = model, law, len(model.parameters)
        self.symbols = tuple(map(Symbol, dict.fromkeys(model.parameters + law.parameters)))
        self.forms = conditional_forms(model)
        self.cumulants = [
            np.array([one.unit_cumulant(r) for r in range(CUMULANTS)], float)
            for one in (law, model.v, model.e)
        ]
        centre = static_gain(model.transfer) * law.mean + model.offset
        groups = [(centre,), *_parts(model.transfer)]
        jets = [tuple(part for value in group for part in self.jet(value)) for group in groups]
        laws = [((one.var,), *_parts(one.transfer)) for one in (law, model.v, model.e)]
        self._groups = [compile_function(self.symbols, group) for group in jets]
        self._laws = [[compile_function(self.symbols, group) for group in one] for one in laws]

    def jet(self, form: Expr) -> tuple[Expr, ...]:
        return (form, *(derivative(form, symbol) for symbol in self.symbols[: self.size]))

    def dynamics(self, point: Sequence[float]) -> list[Array]:
        """E m, the numerator and the denominator: their values, and below them ∂/∂θ."""
        return [np.reshape(group(*point), (-1, 1 + self.size)).T * 1.0 for group in self._groups]

    def filters(self, point: Sequence[float]) -> list[tuple[Array, Array]]:
        """Those that make u, v and e out of unit white noise."""
        values = [[np.array(group(*point), float) for group in one] for one in self._laws]
        if not (values[0][0] > 0 and values[0][1].any() and min(one[0] for one in values) >= 0):
            raise SymwienerError("The BLA needs an input that varies, and no negative variance.")
        return [(np.sqrt(var) * numerator, denominator) for var, numerator, denominator in values]

    @cached_property
    def mean(self) -> Expr:
        """μ, with a Gaussian of variance BLUR to round any jump that a grid would step over."""
        model, v = self.model, Noise.of(self.model.v)
        is_sharp = v.is_zero or v.shape in ("gaussian", "binary")
        if not is_sharp or not ((pieces := split(model.sensor)).edges or pieces.lattice):
            return self.forms.mean
        variance, shift = (0, v.std) if v.shape == "binary" else (v.variance, 0)
        mean = expectation(model.sensor, Noise.gaussian(variance + BLUR))
        sides = (mean.xreplace({m: m + v.mean + side * shift}) for side in (1, -1))
        return sum(sides) / 2 + model.e.mean

    @cached_property
    def mean_gradient(self) -> tuple[Expr, ...]:
        """∂μ/∂θ at fixed m."""
        return self.jet(self.mean)[1:]


class BlaPoint:
    """The regression of y on the input at these lags. Row 0 is E y, and the other rows are β."""

    def __init__(self, numbers: BlaNumbers, point: Sequence[float], lags: range, size: int) -> None:
        self._numbers = numbers
        self._point = np.where(point, point, 1e-30)  # many forms divide by σᵥ
        self._centre, self._b, self._a = numbers.dynamics(point)
        colour, *self._noises = numbers.filters(point)
        # The regressors and the dynamics share a delay, which changes nothing.
        self._b = self._b[:, lags.start :]
        filters = [(self._b[0], self._a[0]), colour, *self._noises]
        self._length = len(lags) + sum(_length(*one) for one in filters)
        if self._length > MAX_LENGTH:
            raise SymwienerError(
                f"The responses take {self._length:,} samples to settle, past the limit of "
                f"{MAX_LENGTH:,} for the BLA. Sample more slowly, or use method='ii-conditional'."
            )
        self._input = impulse_response(*colour, self._length)
        self._taps = apply_filter(self._b[0], self._a[0], self._input)
        regressors = _delays(self._input, len(lags))
        signal = Source(self._taps, numbers.cumulants[0])
        self._regression = Regression(signal, regressors, numbers.law.name, size)
        nodes = self._regression.nodes
        self._m = self._centre[0] + nodes
        v = impulse_response(*self._noises[0], self._length) * (numbers.model.v.name == "gaussian")
        self._blur = np.maximum((1.5 * (nodes[1] - nodes[0])) ** 2 - v @ v, 0)

    @cached_property
    def coefficients(self) -> Array:
        return self._regression.coefficients(self._mean)

    @cached_property
    def gain(self) -> float:
        return self._regression.gain(self._mean)

    @cached_property
    def jacobian(self) -> Array:
        """G of equation (10), with ∂m/∂θ = (∂B u − ∂A m)/A."""
        b, a = self._b, self._a
        u, m = (apply_filter(np.ones(1), a[0], one) for one in (self._input, self._taps))
        d_taps = b[1:] @ _delays(u, b.shape[1]) - a[1:] @ _delays(m, a.shape[1])
        d_mean = self._on_grid(*self._numbers.mean_gradient)
        return self._regression.jacobian(self._mean, d_mean, self._centre[1:, 0], d_taps)

    @cached_property
    def covariance(self) -> Array:
        responses = (impulse_response(*noise, self._length) for noise in self._noises)
        noises = Noises(*map(Source, responses, self._numbers.cumulants[1:]))
        mean, variance = self._on_grid(self._numbers.forms.mean, self._numbers.forms.variance)
        return self._regression.covariance(mean, variance, noises)

    @cached_property
    def _mean(self) -> Array:
        return self._on_grid(self._numbers.mean)[0]

    def _on_grid(self, *forms: Expr) -> Array:
        evaluate = compile_moments(self._numbers.forms, (m, BLUR, *self._numbers.symbols), forms)
        values = evaluate(self._m, self._blur, *self._point)
        return np.array(np.broadcast_arrays(self._m, *values))[1:]


def _parts(transfer: Transfer) -> list[tuple[Expr, ...]]:
    return [transfer.numerator, transfer.denominator]


def _length(numerator: Array, denominator: Array) -> int:
    if not is_stable(denominator):
        raise SymwienerError("A pole lies on or outside the unit circle, so there is no BLA.")
    return len(numerator) - 1 + settling_time(denominator, 1e-8)


def _delays(response: Array, count: int) -> Array:
    return delayed(np.concatenate((np.zeros(count - 1), response)), count - 1).copy()


bla_numbers = lru_cache(maxsize=64)(BlaNumbers)
