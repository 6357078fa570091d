"""The long-run covariance of scores φ(t) F(m(t)), by cumulants.

Here φ and m are filtered from one white noise. For x = Σ xᵢ wᵢ and any polynomial Q(m, m′),
E[x Q] = E[Dₓ Q] with Dₓ = Σᵢ xᵢ K′(aᵢ ∂ + a′ᵢ ∂′), where K generates the cumulants of w. A second
factor y gives Dₓ D_y + Σᵢ xᵢ yᵢ K″(aᵢ ∂ + a′ᵢ ∂′). For Gaussian w this is Stein's lemma.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.bla.signals import Noises

_CHUNK = 2**17  # array elements at a time
_FACTORIALS = np.cumprod([1.0, *range(1, 20)])


class PolynomialSignal(NamedTuple):
    """F(m) for m = Σ aᵢ wᵢ of unit variance, as the mean of each of its derivatives."""

    means: Array
    taps: Array

    @classmethod
    def of(cls, coefficients: Array, moments: Array, taps: Array) -> "PolynomialSignal":
        """From its coefficients in powers of m, and the means of those powers."""
        scale = _FACTORIALS[: len(coefficients)]
        return cls(_hankel(coefficients * scale).dot(moments / scale), taps)


class _Operators(NamedTuple):
    """K(s + t) as power series in s and t."""

    joint: Array  # its terms in both
    i: np.ndarray  # the powers of s in the terms of K′, after one for the constant
    j: np.ndarray
    first: Array  # their coefficients
    sums: np.ndarray  # where the product of two terms stands in a table of twice the shape
    second: Array  # K″


def residual_scores(
    rows: Array,
    f: PolynomialSignal,
    line: PolynomialSignal,
    cumulants: Array,
    noises: Noises,
    stride: int,
) -> Array:
    """Σ_τ cov(φ(t) ε(t), φ(t − τ) ε(t − τ)) for ε = f − line + noise, but for E φφᵀf² at τ = 0.

    φ is a one and then rows·w, and all responses have one length. `f` is already averaged over v,
    so that only what two samples of v have in common is left to add.
    """
    length = len(f.taps)
    # At the last delay nothing is shared, which gives the product of the means to take from all.
    counted = np.arange(1 - length, length) % stride == 0
    every = np.append(counted, -float(counted.sum()))
    onward = every[length - 1 :].copy()
    onward[0], onward[-1] = 0.5, every[-1] / 2
    v = noises.v if np.count_nonzero(noises.v.taps) > 1 else None
    parts = (f, f, v, onward[1:]), (f, line, None, -every), (line, line, noises.e, onward)
    half = np.zeros((1 + len(rows),) * 2)
    for left, right, shared, weights in parts:
        operators = _operators((len(left.means), len(right.means)), cumulants.tobytes())
        a, b = _powers(left.taps, len(left.means)), _powers(right.taps, len(right.means))
        joint = _lagged_sums(a, b, len(weights)) * operators.joint
        if shared:
            powers = _powers(shared.taps, len(left.means))
            own = _operators(operators.joint.shape, shared.cumulants.tobytes())
            joint += _lagged_sums(powers, powers, len(weights)) * own.joint
        pairs = _hankel(left.means) @ _series_exp(joint) @ _hankel(right.means)
        half += _summed(rows, a, b, operators, weights[:, None, None] * pairs)
    return half + half.T


def _summed(rows: Array, a: Array, b: Array, operators: _Operators, pairs: Array) -> Array:
    """Σ_τ E[φ(t) F(m(t)) φ(t − τ)ᵀ F′(m′(t − τ))], for the last delays up to the length.

    Entry [τ, i, j] of `pairs` is E[F⁽ⁱ⁾ F′⁽ʲ⁾], and `a` and `b` are the powers of the taps.
    """
    length, (count, height, width) = rows.shape[1], pairs.shape
    span = 1 + rows.nonzero()[1].max()  # the samples of w that enter φ
    phi = np.zeros((1 + len(rows), span))
    phi[1:] = rows[:, :span]
    total, curved = np.zeros((len(phi),) * 2), np.zeros((span, 2 * length))
    here, terms = np.arange(length, length + span)[:, None], len(operators.i)
    a_terms, b_terms = a[:, operators.i] * operators.first, b[:, operators.j]
    step = 1 + _CHUNK // (terms * (terms + span + len(phi)))
    for start in range(0, count, step):
        q = pairs[start : start + step]
        delays = np.arange(len(q)) + (start + 1 + length - count)
        # Dₓ for each regressor, delay and term, at t and at t − τ.
        now, before = (
            phi.dot(products.reshape(span, -1)).reshape(len(phi), len(q), -1)
            for products in (
                a_terms[here] * b_terms.take(here - delays, 0),
                a_terms.take(here + delays, 0) * b_terms[here],
            )
        )
        now[0, :, 0] = before[0, :, 0] = 1
        padded = np.zeros((len(q), 2 * height, 2 * width))
        padded[:, :height, :width] = q
        applied = now.swapaxes(0, 1) @ padded.reshape(len(q), -1).take(operators.sums, 1)
        total += applied.swapaxes(0, 1).reshape(len(phi), -1).dot(before.reshape(len(phi), -1).T)
        seconds = (a[length : length + span] @ (operators.second * q)).swapaxes(0, 1)
        curved[:, delays + (length - 1)] = np.vecdot(seconds, b.take(here - delays, 0))
    # A sample of w that enters both φ(t) and φ(t − τ).
    sample = here - length
    return total + phi.dot(curved[sample, sample - sample.T + (length - 1)]).dot(phi.T)


@lru_cache(maxsize=256)
def _operators(shape: tuple[int, int], cumulants: bytes) -> _Operators:
    a, b = np.indices(shape)
    scale = _FACTORIALS[a] * _FACTORIALS[b]
    joint, first, second = (np.frombuffer(cumulants)[a + b + k] / scale for k in range(3))
    i, j = np.nonzero((first != 0) | (a + b == 0))
    places = 2 * shape[1] * i + j
    return _Operators(joint * (a * b > 0), i, j, first[i, j], places[:, None] + places, second)


def _lagged_sums(a: Array, b: Array, count: int) -> Array:
    """Entry [τ, i, j] is Σₖ a(k)ⁱ b(k − τ)ʲ, for the last `count` delays up to the length."""
    length = len(a) // 3
    windows = np.ndarray((count, length, b.shape[1]), float, b, 0, (b.strides[0], *b.strides))
    return a[length : 2 * length].T @ windows[::-1]


def _powers(taps: Array, count: int) -> Array:
    """A column for each power, with as many zeros before and after as there are taps."""
    padding = np.zeros(len(taps))
    return np.vander(np.concatenate((padding, taps, padding)), count, increasing=True)


def _series_exp(series: Array) -> Array:
    """The exponential of power series in the variables of the last two axes, both in each term."""
    count, height, width = series.shape
    slopes = np.zeros((count, 2 * height, width))
    slopes[:, :height] = series * np.arange(width)
    # Matrices that multiply a series in the first variable, by falling powers of the second.
    products = slopes[:, np.subtract.outer(np.arange(height), np.arange(height)), :0:-1]
    products = products.swapaxes(2, 3).reshape(count, height, -1)
    result = np.zeros((count, width * height, 1))
    result[:, 0] = 1
    for power in range(1, width):
        known = power * height
        result[:, known : known + height] = products[..., -known:] @ result[:, :known] / power
    return result.reshape(count, width, height).swapaxes(1, 2)


def _hankel(values: Array) -> Array:
    """Entry [a, b] is value a + b, or zero."""
    padded = np.concatenate((values, np.zeros(len(values))))
    return np.ndarray((len(values),) * 2, float, padded, 0, padded.strides * 2).copy()
