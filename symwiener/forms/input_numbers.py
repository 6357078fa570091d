"""Means over the input at given values of the symbols, for any sensor, dynamics and laws."""

from functools import lru_cache

import numpy as np
from sympy import Dummy, Expr

from symwiener.errors import SymwienerError
from symwiener.forms.bla import GRID, MAX_LAGS
from symwiener.forms.bla_numbers import BlaPoint, Signals, bla_numbers
from symwiener.forms.compile import compile_function, compile_jets
from symwiener.forms.numerical import Point, symbols_under
from symwiener.model.laws import Law
from symwiener.model.symbols import m, x
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.bla.record import RECORD, autocovariance, filtered, white_noise
from symwiener.numeric.input_average import InputAverage
from symwiener.numeric.interpolation import interpolate
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.input_mean import Factor, Factors
from symwiener.symbolic.serial import ClosedSerial
from symwiener.symbolic.signals import mean_of_m

TOLERANCE = 1e-6  # of an interpolated weight, which is about that of the average
COVARIANCE = Dummy("r")


def input_mean(model: Wiener, law: Law, h: Expr, factors: Factors, point: Point) -> float:
    """E[h(m) x₁ x₂], or with fewer factors."""
    lags = 1 + max((one.lag for one in factors if not one.by), default=-1)
    signals, weights = _weighted_points(model, law, h, lags, point)

    def row(one: Factor) -> int:
        return 1 + model.parameters.index(one.by[0].name) if one.by else one.lag - lags

    return float(weights @ signals[[*map(row, factors)]].prod(axis=0))


@lru_cache(maxsize=8)  # every entry of a matrix has the same weight, which may take seconds
def _weighted_points(
    model: Wiener, law: Law, h: Expr, lags: int, point: Point
) -> tuple[Array, Array]:
    """Values of m, each ∂m/∂θ and the past inputs, and their probabilities times h(m)."""
    numbers, forms = bla_numbers(model, law), conditional_forms(model)
    signals, arguments = Signals(numbers, point), (m, *numbers.symbols)
    rows = np.pad(signals.taps, ((0, lags), (0, lags)))
    for lag in range(lags):
        rows[lag - lags, lag : lag + len(signals.u)] = signals.u
    jet = compile_jets(forms, arguments, ["mean"], [m])
    levels = np.append(signals.centre, np.zeros(lags))[:, None]
    values, weights = InputAverage(rows, law.name).points(
        lambda swing: jet(levels[0] + swing, *point)
    )
    values += levels
    weight, sensor = (
        compile_function(arguments, (h,)),
        compile_function((x, *numbers.symbols), (model.sensor,)),
    )
    with np.errstate(divide="ignore", invalid="ignore"):  # 0/0 where y no longer depends on m
        usual = np.abs(weight(levels[0] + np.linalg.norm(rows[0]) * np.arange(-1, 2), *point))
        (found,) = interpolate(
            lambda at: weight(at, *point),
            values[0],
            6 * float(compile_function(numbers.symbols, (forms.v.std,))(*point)[0]),
            tolerance=TOLERANCE,
            floor=np.nan_to_num(usual).mean(),
            guide=lambda at: sensor(at, *point)[0],
        )
    slope = np.abs(jet(values[0], *point)[1]) + np.zeros(len(found))
    found[~np.isfinite(found) & (slope <= 1e-100 * slope.max())] = 0
    if not np.isfinite(found).all():
        raise SymwienerError(
            "This mean over the input cannot be evaluated: its weight is not finite at every m. "
            "sw.accuracy has rules for sharper densities."
        )
    signals.require_convergence(values[0] - levels[0], found)
    return values, weights * found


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
    if (lags := Signals(numbers, at).taps.shape[1]) > MAX_LAGS:
        raise SymwienerError(
            f"The BLA takes {lags:,} lags to settle, past the limit of {MAX_LAGS:,}."
        )
    return BlaPoint(numbers, at, range(lags), GRID).jet[1:, 0]


@lru_cache(maxsize=8)
def covariances(model: Wiener, law: Law, point: Point) -> tuple[Array, Array]:
    """The autocovariance of y, and that of what its BLA leaves, for as long as they last."""
    numbers, closed = bla_numbers(model, law), ClosedSerial(model, law)
    signals = Signals(numbers, point)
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
