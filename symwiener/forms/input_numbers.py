"""Means over the input at given values of the symbols, for any sensor, dynamics and laws."""

from functools import lru_cache

import numpy as np
from sympy import Dummy, Expr, Integral

from symwiener.errors import SymwienerError
from symwiener.forms.bla import GRID, MAX_LAGS
from symwiener.forms.bla_numbers import BlaPoint, InputSignals, bla_numbers
from symwiener.forms.compile import compile_function, compile_jets
from symwiener.forms.compile.moments import WIDEST
from symwiener.forms.numerical import Point, symbols_under
from symwiener.model.input_laws import InputLaw
from symwiener.model.laws import Law
from symwiener.model.symbols import m, x
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.bla.record import RECORD, autocovariance, filtered, white_noise
from symwiener.numeric.bla.signals import at_lags
from symwiener.numeric.filtered_noise import FilteredNoise
from symwiener.numeric.interpolation import interpolate
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.input_mean import Factors
from symwiener.symbolic.serial import ClosedSerial
from symwiener.symbolic.signals import mean_of_m

TOLERANCE = 1e-7  # of an interpolated weight, which may itself be a double integral
MAX_DOUBLE_INTEGRALS = 600  # in one mean, at some hundredths of a second each
SHARPEST = 1e5  # the spread of y over that of e. The integrals lose as many digits
COVARIANCE = Dummy("r")


def input_mean(model: Wiener, law: InputLaw, h: Expr, factors: Factors, point: Point) -> float:
    """E[h(m) x₁ x₂], or with fewer factors."""
    spare = max((one.lag for one in factors), default=0)
    signals = InputSignals(bla_numbers(model, law), point, spare=spare)
    rule = FilteredNoise(signals.taps[0], law.name, GRID)
    means = rule.averages(_weight(model, law, h, point, (signals.centre[0] + rule.nodes).tobytes()))
    levels, rows = np.ones(2), np.zeros((2, signals.taps.shape[1]))  # a missing factor is 1
    for at, one in enumerate(factors):
        if one.by:
            row = 1 + model.parameters.index(one.by[0].name)
            levels[at], rows[at] = signals.centre[row], signals.taps[row]
        else:
            past = at_lags(signals.inputs, range(one.lag, one.lag + 1))[one.input]
            levels[at], rows[at, : len(past)] = 0, past
    joint = means.second(rows[:1], rows[1:]).item()
    return float(levels.prod() * means.mean() + levels[::-1] @ means.first(rows) + joint)


@lru_cache(maxsize=8)  # every entry of a matrix has the same weight, which may take seconds
def _weight(model: Wiener, law: InputLaw, h: Expr, point: Point, nodes: bytes) -> Array:
    numbers, forms, at = bla_numbers(model, law), conditional_forms(model), np.frombuffer(nodes)
    signals, arguments = InputSignals(numbers, point), (m, *numbers.symbols)
    compiled, spent = compile_function(arguments, (h,)), 0
    is_double = any(node.function.has(Integral) for node in h.atoms(Integral))

    def weight(some: Array, *point: float) -> tuple[Array, ...]:
        nonlocal spent
        if is_double and (spent := spent + len(some)) > MAX_DOUBLE_INTEGRALS:
            raise _too_sharp()
        return compiled(some, *point)

    sensor = compile_function((x, *numbers.symbols), (model.sensor,))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):  # all are dealt with below
        if is_double:
            moments = compile_function(arguments, (forms.variance, forms.e.variance))
            variance, var_e = moments(at[[0, -1]], *point)
            if not np.all(variance <= SHARPEST**2 * var_e):
                raise _too_sharp()
        usual = weight(
            signals.centre[0] + np.linalg.norm(signals.taps[0]) * np.arange(-1, 2), *point
        )
        (found,) = interpolate(
            lambda some: weight(some, *point),
            at,
            WIDEST * float(compile_function(numbers.symbols, (forms.v.std,))(*point)[0]),
            tolerance=TOLERANCE,
            floor=np.nan_to_num(np.abs(usual)).mean(),
            guide=lambda some: sensor(some, *point)[0],
        )
        if not np.isfinite(found).all():
            slope = np.abs(compile_jets(forms, arguments, ["mean"], [m])(at, *point)[1] + 0 * at)
            found[~np.isfinite(found) & (slope <= 1e-50 * slope.max())] = 0  # 0/0 where y is flat
    if np.isnan(found).any():
        raise SymwienerError(
            "This mean over the input cannot be evaluated, since its weight is undefined at some m."
        )
    signals.require_convergence(at - signals.centre[0], found)
    return found


def _too_sharp() -> SymwienerError:
    return SymwienerError(
        "The Fisher information is too sharp to average here, since e is tiny beside the output of "
        "v. Take var_e=0 for the limit, or use sw.accuracy."
    )


@lru_cache(maxsize=8)  # one serves every frequency
def cross_covariance(model: Wiener, law: Law, point: Point) -> Array:
    """Cov(y(t), w(t − k))/Var w: the BLA from the white noise w behind the input."""
    white = type(law)(law.var)
    whole = Wiener(
        model.dynamics * law.filter, model.sensor, offset=mean_of_m(model, law), v=model.v, var_e=0
    )
    given = dict(zip(symbols_under(model, law), point, strict=True))
    numbers = bla_numbers(whole, white)
    at = tuple(given[symbol] for symbol in numbers.symbols)
    if (lags := InputSignals(numbers, at).taps.shape[1]) > MAX_LAGS:
        raise SymwienerError(
            f"The BLA takes {lags:,} lags to settle, past the limit of {MAX_LAGS:,}."
        )
    return BlaPoint(numbers, at, range(lags), GRID).jet[1:, 0]


@lru_cache(maxsize=8)
def covariances(model: Wiener, law: Law, point: Point) -> tuple[Array, Array]:
    """The autocovariance of y, and that of what its BLA leaves, for as long as they last."""
    numbers, closed = bla_numbers(model, law), ClosedSerial(model, law)
    signals = InputSignals(numbers, point)
    responses = signals.taps[0], signals.v, signals.e
    length = max(map(len, responses))
    of_m, of_v, of_e = (autocovariance(one, length) for one in responses)
    BlaPoint(numbers, point, range(1), GRID).moments()  # which refuses a divergent variance
    if closed.is_gaussian:
        forms = closed.autocovariance(0), closed.bla.bla_gain, closed.of_gaussian(COVARIANCE)
        evaluate = compile_function((COVARIANCE, *numbers.symbols), forms)
        variance, gain, later = evaluate((of_m + of_v)[1:], *point)
        output = np.append(variance, later + of_e[1:])
        return output, output - gain**2 * of_m
    w, noise = (
        white_noise(UNIT_LAWS[one.name], RECORD, seed) for seed, one in enumerate((law, model.v))
    )
    centre = signals.centre[0] + compile_function(numbers.symbols, (model.v.mean,))(*point)[0]
    z = centre + filtered(signals.taps[0], w) + filtered(signals.v, noise)
    (y,) = compile_function((x, *numbers.symbols), (model.sensor,))(z, *point)
    # Only what the BLA leaves is simulated. The BLA's own share is known exactly.
    (std,) = compile_function(numbers.symbols, (law.std,))(*point)
    cross = std * cross_covariance(model, law, point)
    rest = y - filtered(cross, w)
    left = autocovariance(rest - rest.mean(), length) / RECORD + of_e
    return left + autocovariance(cross, length), left


def transform(sequence: Array, frequency: float) -> complex:
    return complex(sequence @ np.exp(-1j * frequency * np.arange(len(sequence))))
