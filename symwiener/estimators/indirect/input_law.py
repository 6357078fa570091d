"""The stated law of the input: its numbers, and whether the measured input follows it."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.estimators.response import law_filter
from symwiener.model.laws import Law
from symwiener.model.symbols import q
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import impulse_response, settling_time

ADVICE = "use method='ii-conditional', which needs no law"
DEVIATE = 6.0  # standard errors: a true law is refused less than once in a million records
TOLERANCE = 0.002  # the least standard error granted, so that var=0.333 passes for 1/3
COLOUR_LAGS = 8
PREDICTOR_ORDER = 24

# E|w| and E|w|³ at unit variance.
_ABSOLUTE_MOMENTS = {
    "gaussian": (math.sqrt(2 / math.pi), math.sqrt(8 / math.pi)),
    "uniform": (math.sqrt(3) / 2, 3 * math.sqrt(3) / 4),
    "binary": (1.0, 1.0),
    "laplace": (math.sqrt(0.5), math.sqrt(4.5)),
}


class _Whitener(NamedTuple):
    """A filter that nearly whitens the law to a variance of `var`, and what then remains."""

    taps: Array
    correlations: Array  # at lags 1 to COLOUR_LAGS
    inflation: float  # of the variance of a second moment, by Bartlett's formula
    gain: float  # of the standard error of the mean
    excess: float  # the fourth cumulant
    has_shape: bool  # whether its samples have the law's own distribution


@lru_cache(maxsize=64)
def stated_law(law: Law | None) -> Law:
    if law is None:
        raise SymwienerError(
            "This method needs the law of the input, as in input=sw.Gaussian(var=1). "
            f"For an input that is known only as a sequence, {ADVICE}."
        )
    if law.mean.free_symbols or law.filter.free_symbols - {q}:
        raise SymwienerError(f"Give numbers for the mean and the filter of the input, or {ADVICE}.")
    if law.var == 0 or law.filter == 0:
        raise SymwienerError(f"The stated input does not vary. Give it a variance, or {ADVICE}.")
    return law


def checked_variance(law: Law, inputs: Sequence[Array]) -> float:
    """The law's variance, or that of the data if it is a symbol. Refuses data unlike the law."""
    whitener, mean = _whitener(law), float(law.mean)
    usable = [u for u in inputs if len(u) >= len(whitener.taps)]
    if not usable:
        raise SymwienerError(f"The record is too short to check against the law; {ADVICE}.")
    white = np.concatenate([np.convolve(u - mean, whitener.taps, "valid") for u in usable])
    power = float(white.dot(white)) / len(white)
    variance = power if law.var.free_symbols else float(law.var)
    faults = _faults(law, whitener, white, power, variance) if power else ["it does not vary"]
    for fault in faults:
        raise SymwienerError(
            f"The input does not follow {law!r}: {fault}. Correct the law, or {ADVICE}."
        )
    return variance


def _faults(
    law: Law, whitener: _Whitener, white: Array, power: float, variance: float
) -> Iterator[str]:
    n = len(white)
    root = math.sqrt(whitener.inflation / n)
    level = float(np.add.reduce(white)) / n
    if abs(level) > DEVIATE * math.sqrt(variance / n) * whitener.gain:
        yield f"its mean is about {float(law.mean) + level / whitener.taps.sum():.3g}"

    if n > 4 * COLOUR_LAGS:
        squares = white * white
        products = np.correlate(white, white[:-COLOUR_LAGS], "valid")
        # Scaled by their own squares, the products have light tails under every symmetric law.
        errors = np.sqrt(whitener.inflation * np.correlate(squares, squares[:-COLOUR_LAGS])[1:])
        excess = np.abs(products[1:] - whitener.correlations * products[0]) > DEVIATE * errors
        if excess.any():
            yield f"its samples {excess.argmax() + 1} apart are not correlated as the filter says"

    # The cube root of a mean square is nearly normal (Wilson and Hilferty).
    error = max(math.sqrt(max(2 * whitener.inflation + whitener.excess, 0) / n), TOLERANCE)
    if abs((power / variance) ** (1 / 3) - 1 + error**2 / 9) > DEVIATE * error / 3:
        yield f"its var is about {power:.3g}"

    if whitener.has_shape:
        # Geary's ratio tells the four laws apart far sooner than the kurtosis does.
        first, third = _ABSOLUTE_MOMENTS[law.name]
        spread = 1 - first * third + first**2 * (whitener.excess + 2) / 4
        error = max(math.sqrt(max(spread, 0)) * root, TOLERANCE)
        ratio = float(np.add.reduce(np.abs(white))) / (n * math.sqrt(power))
        if abs(ratio - first) > DEVIATE * error:
            nearest = min(
                _ABSOLUTE_MOMENTS, key=lambda name: abs(_ABSOLUTE_MOMENTS[name][0] - ratio)
            )
            hint = "" if nearest == law.name else f", and looks more like a {nearest} one"
            yield f"its distribution has another shape{hint}"
        if abs(np.add.reduce(np.sign(white))) > DEVIATE * n * root * whitener.gain:
            yield "its distribution is not symmetric about the mean"


@lru_cache(maxsize=64)
def _whitener(law: Law) -> _Whitener:
    """The error of the best linear predictor, which exists even where 1/filter is unstable."""
    numerator, denominator = law_filter(type(law)(1, 0, law.filter))
    is_all_pole = np.count_nonzero(numerator) == 1
    order = len(denominator) - 1 if is_all_pole else PREDICTOR_ORDER
    length = len(numerator) + settling_time(denominator)
    response = impulse_response(numerator, denominator, length)
    covariances, lags = _autocovariance(response), np.arange(order + 1)
    matrix = np.pad(covariances, (0, order))[np.abs(lags[:, None] - lags)]
    taps = np.linalg.lstsq(matrix, 1.0 * (lags == 0))[0]
    left = np.convolve(response, taps)
    taps, left = taps / np.linalg.norm(left), left / np.linalg.norm(left)
    correlations = np.pad(_autocovariance(left), (0, COLOUR_LAGS))[1:]
    return _Whitener(
        taps,
        correlations[:COLOUR_LAGS],
        1 + 2 * float(correlations @ correlations),
        math.sqrt(1 + 2 * np.abs(correlations).sum()),
        float(law.unit_cumulant(4)) * float((left**4).sum()),
        law.name == "gaussian" or np.abs(left).max() > 1 - 1e-6,
    )


def _autocovariance(response: Array) -> Array:
    spectrum = np.abs(np.fft.rfft(response, 2 * len(response))) ** 2
    return np.fft.irfft(spectrum)[: len(response)]
