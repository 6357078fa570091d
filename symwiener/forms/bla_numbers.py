"""The BLA at given values of the symbols, for any sensor, dynamics and laws."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from sympy import Dummy, Expr, S

from symwiener.errors import SymwienerError
from symwiener.forms.compile import compile_function, compile_moments
from symwiener.forms.numerical import require_numbers, symbols_under
from symwiener.model.input_laws import InputLaw, each
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.bla.any_law import CUMULANTS, Regression
from symwiener.numeric.bla.gaussian import GaussianRegression
from symwiener.numeric.bla.signals import Filtered, Noises, Regressors, delays, interleaved
from symwiener.numeric.filtering import (
    ONE,
    apply_filter,
    impulse_response,
    is_stable,
    settling_time,
)
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.expectation import expectation
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.pieces import split
from symwiener.symbolic.signals import mean_of_m
from symwiener.symbolic.sources import sources
from symwiener.symbolic.sums import Divergent

MAX_LENGTH = 20_000  # of an impulse response
SETTLED = 1e-6  # later taps count only through their squares
FADED = 1e-3  # an integrand at the end of the grid, relative to its peak
BLUR = Dummy("blur")

Filter = tuple[float, tuple[float, ...], tuple[float, ...]]  # a variance, numerator and denominator
Table = Callable[[Sequence[float]], Array]
Given = tuple[Array, Array]  # the responses of m and its gradient, and their means


class BlaNumbers:
    """The compiled parts. A point holds the model's parameters, then those of the input's law."""

    def __init__(self, model: Wiener, law: InputLaw) -> None:
        require_numbers(model, law)
        self.model, self.law, self.forms = model, law, conditional_forms(model)
        self.symbols = symbols_under(model, law)
        laws = (*each(law), model.v, model.e)
        self.cumulants = [
            np.array([*map(one.unit_cumulant, range(CUMULANTS))], float) for one in laws[-3:]
        ]
        self.is_gaussian = laws[0].is_gaussian and self.forms.v.family is not None
        parts = [((one.var,), one.transfer.numerator, one.transfer.denominator) for one in laws]
        self._laws = [[compile_function(self.symbols, part) for part in one] for one in parts]
        v = self.forms.v
        self._smoothing = compile_function(self.symbols, (v.variance * int(v.is_gaussian),))

    @cached_property
    def centre(self) -> Table:
        return self._table([mean_of_m(self.model, self.law)])

    @cached_property
    def paths(self) -> list[tuple[Table, list[tuple[Table, int]]]]:
        """For each input, the numerator and each section of the denominator with its power."""
        return [
            (
                self._table(g.numerator),
                [(self._table(a), n) for a, n in Counter(g.sections).items()],
            )
            for g in (source.transfer for source in sources(self.model, self.law))
        ]

    def filters(self, point: Sequence[float]) -> list[Filter]:
        """Those that make each input, v and e out of white noise."""
        found = [(var(*point)[0], b(*point), a(*point)) for var, b, a in self._laws]
        varies = all(var > 0 and any(numerator) for var, numerator, _ in found[:-2])
        if not (varies and found[-2][0] >= 0 and found[-1][0] >= 0):
            raise SymwienerError("The BLA needs an input that varies, and no negative variance.")
        return found

    def smoothness(self, point: Sequence[float]) -> float:
        """The least width of any feature of the moments, which only a Gaussian v guarantees."""
        return math.inf if self.forms.route == "moments" else self._smoothing(*point)[0] ** 0.5

    @cached_property
    def means(self) -> Callable[..., Array]:
        """μ, then ∂μ/∂θ at fixed m, with any jump rounded by a Gaussian of variance BLUR."""
        model, v, mean = self.model, self.forms.v, self.forms.mean
        is_sharp = v.is_gaussian or v.is_two_point
        if is_sharp and ((pieces := split(model.sensor)).edges or pieces.lattice):
            variance, shift = (0, v.std) if v.is_two_point else (v.variance, 0)
            blurred = expectation(model.sensor, Marginal.gaussian(variance + BLUR))
            sides = [blurred.xreplace({m: m + v.mean + side * shift}) for side in (1, -1)]
            mean = sum(sides) / 2 + model.e.mean
        return self._on_grid(self._jet(mean))

    @cached_property
    def moments(self) -> Callable[..., Array]:
        return self._on_grid([self.forms.mean, self.forms.variance])

    def _jet(self, form: Expr) -> list[Expr]:
        unknowns, present = self.symbols[: len(self.model.parameters)], form.free_symbols
        return [form, *(derivative(form, one) if one in present else S.Zero for one in unknowns)]

    def _table(self, values: Sequence[Expr]) -> Table:
        """The values, and below them ∂/∂θ."""
        entries = np.array([self._jet(value) for value in values], object).T
        varies = np.array([[not entry.is_Number for entry in row] for row in entries])
        constants = np.where(varies, 0, entries).astype(float)
        evaluate = compile_function(self.symbols, tuple(entries[varies]))

        def table(point: Sequence[float]) -> Array:
            numbers = constants.copy()
            numbers[varies] = evaluate(*point)
            return numbers

        return table

    def _on_grid(self, forms: Sequence[Expr]) -> Callable[..., Array]:
        """A function of m, BLUR and the point, with a row for each form."""
        rows = [row for row, form in enumerate(forms) if form != 0 or not row]
        arguments = (m, BLUR, *self.symbols)
        evaluate = compile_moments(self.forms, arguments, tuple(forms[row] for row in rows))

        def on_grid(nodes: Array, *scalars: float) -> Array:
            table = np.zeros((len(forms), len(nodes)))
            for row, values in zip(rows, evaluate(nodes, *scalars), strict=True):
                table[row] = values
            return table

        return on_grid


class InputSignals:
    """At a point: the impulse responses of u, v, e, and of m and each ∂m/∂θ, with their means.

    They are responses to unit white noise, interleaved but for those of the `inputs`. That of m is
    advanced by a `delay` of the dynamics. For dynamics in s, it is `given` with its gradient.
    """

    def __init__(
        self,
        numbers: BlaNumbers,
        point: Sequence[float],
        delay: int = 0,
        spare: int = 0,
        given: Given | None = None,
    ) -> None:
        *self.inputs, v, e = map(_response, numbers.filters(point))
        self._law, stride = UNIT_LAWS[numbers.law.name], len(self.inputs)
        self.v, self.e = interleaved([v], stride), interleaved([e], stride)
        if given:
            taps, self.centre = given
            length = _checked(max(taps.shape[1] // stride, *map(len, self.inputs))) + spare
            self.taps = np.pad(taps, ((0, 0), (0, stride * length - taps.shape[1])))
            return
        self.centre, length = numbers.centre(point)[:, 0], max(map(len, self.inputs)) + spare
        self.taps = interleaved(
            [
                _responses(
                    numerator(point)[:, delay:],
                    [(section(point), count) for section, count in sections],
                    np.pad(u, (0, length - len(u))),
                )
                for (numerator, sections), u in zip(numbers.paths, self.inputs, strict=True)
            ]
        )

    def require_convergence(self, swing: Array, h: Array) -> None:
        """Refuse the mean of an h whose product with the density of m has not died away."""
        cost = np.zeros(len(swing))
        if self._law.edge == math.inf and (power := self.taps[0].dot(self.taps[0])):
            cost = swing**2 / (2 * power)
            if self._law.tail_scale:
                cost = np.minimum(
                    cost, np.abs(swing) / (self._law.tail_scale * np.abs(self.taps[0]).max())
                )
        ends = [swing.argmin(), swing.argmax()]
        if np.isfinite(h).all():
            mass = np.abs(h) * np.exp(-cost)
            if not cost.any() or mass[ends].max() <= FADED * mass.max():
                return
        raise Divergent(
            "This average over the input diverges, or lies too far out to compute: the sensor "
            "grows about as fast as the tail of the input falls. Use a smaller or a bounded input."
        )


class BlaPoint:
    """The regression of y on each input at these lags. Row 0 is E y, and the other rows are β."""

    def __init__(
        self,
        numbers: BlaNumbers,
        point: Sequence[float],
        lags: range,
        size: int,
        given: Given | None = None,
    ) -> None:
        # The regressors and the dynamics share a delay, which changes nothing.
        delay = 0 if given else lags.start
        self._signals = signals = InputSignals(numbers, point, delay, lags.stop - delay - 1, given)
        regressors = Regressors(signals.inputs, range(lags.start - delay, lags.stop - delay))
        self._numbers, self._centre, self._taps = numbers, signals.centre, signals.taps
        taps, smooth = self._taps[0], numbers.smoothness(point)
        self._regression: Regression | GaussianRegression = (
            GaussianRegression(taps, regressors, size, smooth)
            if numbers.is_gaussian and taps.dot(taps)
            else Regression(
                Filtered(taps, numbers.cumulants[0]), regressors, numbers.law.name, size, smooth
            )
        )
        nodes = self._regression.nodes
        blur = max((1.5 * (nodes[1] - nodes[0])) ** 2 - smooth * smooth, 0.0)
        # Many forms divide by σᵥ.
        self._arguments = (self._centre[0] + nodes, blur, *(value or 1e-30 for value in point))

    @cached_property
    def jet(self) -> Array:
        """The coefficients, then a column of G, equation (10), for each parameter."""
        return self._regression.jet(self._means, self._centre[1:], self._taps[1:])

    @property
    def gain(self) -> Array:
        return self._regression.gain(self._means[0])

    @cached_property
    def covariance(self) -> Array:
        responses = self._signals.v, self._signals.e
        noises = Noises(*map(Filtered, responses, self._numbers.cumulants[1:]))
        mean, variance = self.moments()
        return self._regression.covariance(mean, variance, noises)

    def moments(self) -> Array:
        """μ and C at the nodes, if y has a variance."""
        with np.errstate(over="ignore", invalid="ignore"):  # an overflow is refused next
            table = self._numbers.moments(*self._arguments)
            self._signals.require_convergence(self._regression.nodes, table[0] ** 2 + table[1])
        return table

    @cached_property
    def _means(self) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):  # an overflow is refused next
            means = self._numbers.means(*self._arguments)
        self._signals.require_convergence(self._regression.nodes, means[0])
        return means


def _responses(numerator: Array, sections: list[tuple[Array, int]], colour: Array) -> Array:
    """Those of m and each ∂m/∂θ = (∂B/A) u − Σ (∂Aᵢ/Aᵢ) m, where A is the product of the Aᵢ."""
    tail = numerator.shape[1] - 1 + sum(count * _settling(a[0]) for a, count in sections)
    signal = np.zeros(_checked(len(colour) + tail))
    signal[: len(colour)] = colour
    for a, count in sections:
        for _ in range(count):
            signal = apply_filter(ONE, a[0], signal)
    responses = numerator.dot(delays(signal, numerator.shape[1]))
    for a, count in sections:
        responses[1:] -= count * a[1:].dot(
            delays(apply_filter(ONE, a[0], responses[0]), a.shape[1])
        )
    return responses


def _response(noise: Filter) -> Array:
    variance, numerator, denominator = noise
    taps = np.multiply(numerator, math.sqrt(variance))
    if len(denominator) == 1:
        return taps
    poles = np.array(denominator, float)
    return impulse_response(taps, poles, _checked(len(taps) + _settling(poles)))


def _settling(denominator: Array) -> int:
    if not is_stable(denominator):
        raise SymwienerError("A pole lies on or outside the unit circle, so there is no BLA.")
    return settling_time(denominator, SETTLED)


def _checked(length: int) -> int:
    if length > MAX_LENGTH:
        raise SymwienerError(
            f"The responses take {length:,} samples to settle, past the limit of "
            f"{MAX_LENGTH:,} for the BLA. Sample more slowly, or use method='ii-conditional'."
        )
    return length


bla_numbers = lru_cache(maxsize=64)(BlaNumbers)
