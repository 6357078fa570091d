"""The stated law of the input: its numbers, and whether the measured input follows it."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.input_laws import InputLaw, each, family, for_model, sampled_input
from symwiener.model.laws import Law
from symwiener.model.symbols import q
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import autocovariance
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.system.noise import Noise
from symwiener.system.record import Record

ADVICE = "use method='ii-conditional', which needs no law"
DEVIATE = 6.0  # standard errors: a true law is refused less than once in a million records
TOLERANCE = 0.002  # the least standard error granted, so that var=0.333 passes for 1/3
COLOUR_LAGS = 8
PREDICTOR_ORDER = 24
SHAPE_SAMPLES = 2**17  # by which the error of the shape is well under the tolerance


class StatedLaw:
    """A law with numbers for all but its variance, and the filter that nearly whitens it.

    That is the error of the best linear predictor, which exists even where 1/filter is unstable.
    """

    def __init__(self, law: Law) -> None:
        self.law, self.mean = law, float(law.mean)
        self.variance = None if law.var.free_symbols else float(law.var)
        unit = Noise(type(law)(1, 0, law.filter))
        is_all_pole, response = np.count_nonzero(unit.numerator) == 1, unit.impulse_response()
        order = len(unit.denominator) - 1 if is_all_pole else PREDICTOR_ORDER
        covariances, lags = _autocovariance(response), np.arange(order + 1)
        matrix = np.pad(covariances, (0, order))[np.abs(lags[:, None] - lags)]
        taps = np.linalg.lstsq(matrix, 1.0 * (lags == 0))[0]
        left = np.convolve(response, taps)
        self.taps, left = taps / np.linalg.norm(left), left / np.linalg.norm(left)
        # What the filter leaves: correlations, their effect on the variance of a second moment
        # (by Bartlett's formula) and on the error of a mean, and the fourth cumulant.
        correlations = np.pad(_autocovariance(left), (0, COLOUR_LAGS))[1:]
        self._correlations = correlations[:COLOUR_LAGS]
        self.inflation = 1 + 2 * float(correlations @ correlations)
        self._gain = math.sqrt(1 + 2 * np.abs(correlations).sum())
        self._excess = float(law.unit_cumulant(4)) * float((left**4).sum())
        self._has_shape = law.is_gaussian or np.abs(left).max() > 1 - 1e-6

    def checked_variance(self, inputs: Sequence[Array]) -> float:
        """The law's variance, or the data's if it is a symbol. Refuses data unlike the law."""
        white = self.whitened(inputs, len(self.taps))
        power = float(white.dot(white)) / len(white)
        variance = self.variance or power
        for fault in self._faults(white, power, variance) if power else ["it does not vary"]:
            raise SymwienerError(
                f"The input does not follow {self.law!r}: {fault}. Correct the law, or {ADVICE}."
            )
        return variance

    def whitened(self, inputs: Sequence[Array], memory: int) -> Array:
        """The experiments end to end, each from the sample that has this `memory` behind it."""
        first = memory - len(self.taps)
        parts = [
            u[first:] - self.mean if self.mean else u[first:] for u in inputs if len(u) >= memory
        ]
        if not parts:
            raise SymwienerError(f"The record is too short to check against the law; {ADVICE}.")
        if self.law.is_filtered:
            parts = [np.convolve(part, self.taps, "valid") for part in parts]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    def _faults(self, white: Array, power: float, variance: float) -> Iterator[str]:
        n = len(white)
        level = float(np.add.reduce(white)) / n
        if abs(level) > DEVIATE * math.sqrt(variance / n) * self._gain:
            yield f"its mean is about {self.mean + level / self.taps.sum():.3g}"

        if n > 4 * COLOUR_LAGS:
            products = autocovariance(white, COLOUR_LAGS)
            excess = (products[1:] - products[0] * self._correlations) ** 2 / self.inflation
            if max(excess.tolist()) > (DEVIATE / 2 * power) ** 2 * n:
                # Scaled by their own squares, the products have light tails under every law.
                wrong = excess > DEVIATE**2 * autocovariance(white * white, COLOUR_LAGS)[1:]
                for lag in 1 + wrong.nonzero()[0]:
                    yield f"its samples {lag} apart are not correlated as the filter says"

        # The cube root of a mean square is nearly normal (Wilson and Hilferty).
        error = max(math.sqrt(max(2 * self.inflation + self._excess, 0) / n), TOLERANCE)
        if abs((power / variance) ** (1 / 3) - 1 + error**2 / 9) > DEVIATE * error / 3:
            yield f"its var is about {power:.3g}"

        if self._has_shape:
            if n > SHAPE_SAMPLES:  # from all along the record
                white = white[: n - n % 64].reshape(64, -1)[:, : SHAPE_SAMPLES // 64].ravel()
            yield from self._shape_faults(white)

    def _shape_faults(self, white: Array) -> Iterator[str]:
        """Geary's ratio tells the four laws apart far sooner than the kurtosis does."""
        n, signs = len(white), np.sign(white)
        first, third = UNIT_LAWS[self.law.name].absolute_moments
        root = math.sqrt(self.inflation / n)
        spread = 1 - first * third + first**2 * (self._excess + 2) / 4
        ratio = signs.dot(white) / math.sqrt(n * white.dot(white) or 1)
        if abs(ratio - first) > DEVIATE * max(math.sqrt(max(spread, 0)) * root, TOLERANCE):
            nearest = min(
                UNIT_LAWS, key=lambda law: abs(UNIT_LAWS[law].absolute_moments[0] - ratio)
            )
            hint = "" if nearest == self.law.name else f", and looks more like a {nearest} one"
            yield f"its distribution has another shape{hint}"
        if abs(np.add.reduce(signs)) > DEVIATE * n * root * self._gain:
            yield "its distribution is not symmetric about the mean"


def checked_variances(stated: Sequence[StatedLaw], record: Record) -> list[float]:
    """That of each input. Refuses inputs that are unlike their laws, or that move together."""
    rows = [[u.values[row] for u, _ in record.experiments] for row in range(len(stated))]
    variances = [law.checked_variance(u) for law, u in zip(stated, rows, strict=True)]
    if len(stated) > 1:
        memory = max(len(law.taps) for law in stated)
        white = np.array([law.whitened(u, memory) for law, u in zip(stated, rows, strict=True)])
        # Scaled by their own squares, and by Bartlett's formula for what the filters leave.
        squares = white**2 * np.sqrt(np.c_[[law.inflation for law in stated]])
        for lag in range(min(COLOUR_LAGS + 1, white.shape[1])):
            sums, errors = (x[:, lag:].dot(x[:, : -lag or None].T) for x in (white, squares))
            is_far = sums**2 > DEVIATE**2 * errors
            for i, j in np.argwhere(np.triu(is_far | is_far.T, 1)):
                raise SymwienerError(
                    f"The inputs {record.names[i]} and {record.names[j]} move together, but their "
                    f"laws make them independent; {ADVICE}."
                )
    return variances


def stated_laws(law: InputLaw | None, model: Wiener, dt: float | None) -> tuple[StatedLaw, ...]:
    """One for each input."""
    if law is None:
        raise SymwienerError(
            "This method needs the law of the input, as in input=sw.Gaussian(var=1). "
            f"For an input that is known only as a sequence, {ADVICE}."
        )
    if not family(law := for_model(law, model)):
        raise SymwienerError(
            f"This method does not take several inputs with laws of different families; {ADVICE}."
        )
    return tuple(stated_law(sampled_input(one, dt)) for one in each(law))


@lru_cache(maxsize=64)
def stated_law(law: Law) -> StatedLaw:
    if law.mean.free_symbols or law.filter.free_symbols - {q}:
        raise SymwienerError(f"Give numbers for the mean and the filter of the input, or {ADVICE}.")
    if law.var == 0 or law.filter == 0:
        raise SymwienerError(f"The stated input does not vary. Give it a variance, or {ADVICE}.")
    return StatedLaw(law)


def _autocovariance(response: Array) -> Array:
    """At every lag, so by FFT."""
    spectrum = np.abs(np.fft.rfft(response, 2 * len(response))) ** 2
    return np.fft.irfft(spectrum)[: len(response)]
