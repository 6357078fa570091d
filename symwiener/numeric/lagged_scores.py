"""The long-run covariance of scores φ(t) F(m(t)), for a polynomial F, by cumulants.

Here φ and m are filtered from one white noise. For x = Σ xᵢ wᵢ and any polynomial Q(m, m′),
E[x Q] = E[Dₓ Q] with Dₓ = Σᵢ xᵢ K′(aᵢ ∂ + a′ᵢ ∂′), where K generates the cumulants of w. A second
factor y gives Dₓ D_y + Σᵢ xᵢ yᵢ K″(aᵢ ∂ + a′ᵢ ∂′). For Gaussian w this is Stein's lemma.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from symwiener.numeric.arrays import Array

_CHUNK = 2**20  # array elements at a time


class Source(NamedTuple):
    """Filtered white noise. `cumulants[r]` is that of order r of the noise, at unit variance."""

    taps: Array
    cumulants: Array


class Polynomial(NamedTuple):
    """F(m), with coefficients in rising powers of m = Σ aᵢ wᵢ."""

    coefficients: Array
    taps: Array


def summed_over_lags(
    constants: Array,
    rows: Array,
    left: Polynomial,
    right: Polynomial,
    cumulants: Array,
    shared: Source | None = None,
) -> Array:
    """Σ_τ cov(φ(t) F(m(t)), φ(t − τ) F′(m′(t − τ))), with φ = constants + rows·w.

    All responses have one length. `shared` is a noise in both arguments that F and F′ are already
    averaged over: only what its samples at different times have in common is left to add.
    """
    length, shape = len(left.taps), (len(left.coefficients), len(right.coefficients))
    rows = rows[:, : np.flatnonzero(rows.any(axis=0))[-1] + 1]
    support = np.arange(rows.shape[1])
    a, b = np.indices(shape)
    factorials = np.cumprod(np.maximum(np.arange(max(shape), dtype=float), 1))
    scale = factorials[a] * factorials[b]

    joint = _joint_cumulants(left.taps, right.taps, cumulants, shape)
    if shared is not None:
        common = _joint_cumulants(shared.taps, shared.taps, shared.cumulants, shape)
        common[length - 1] = 0
        joint[:, 1:, 1:] += common[:, 1:, 1:]
    moments = _series_exp(joint / scale) * scale
    derivatives = _derivatives(left.coefficients) @ moments @ _derivatives(right.coefficients).T

    first, second = cumulants[a + b + 1] / scale, cumulants[a + b + 2] / scale
    i, j = np.nonzero((first != 0) | (a + b == 0))  # the terms of c + Dₓ, the constant first
    derivatives = np.pad(derivatives, [(0, 0), (0, shape[0]), (0, shape[1])])
    powers = [
        np.pad(side.taps[:, None] ** np.arange(size), [(length, length), (0, 0)])
        for side, size in zip((left, right), shape, strict=True)
    ]
    for table in powers:
        table[:, 0] = 1

    total, diagonal = np.zeros((len(rows),) * 2), np.zeros((len(support), len(support)))
    elements = (2 * length - 1) * len(i) * (len(i) + len(support) + len(rows))
    for delays in np.array_split(np.arange(1 - length, length), 1 + elements // _CHUNK):
        here, q = support + length, derivatives[delays + length - 1]
        now = powers[0][here], powers[1][here - delays[:, None]]
        before = powers[0][here + delays[:, None]], powers[1][here]
        operators = [rows @ (x[..., i] * y[..., j]) * first[i, j] for x, y in (now, before)]
        for operator in operators:
            operator[:, :, 0] = constants
        products = q[:, i[:, None] + i, j[:, None] + j]
        total += np.tensordot(operators[0] @ products, operators[1], [(0, 2), (0, 2)])
        # A sample of w that enters both φ(t) and φ(t − τ).
        terms = ((now[0] @ (second * q[:, : shape[0], : shape[1]])) * now[1]).sum(axis=2)
        partner = support - delays[:, None]
        delay, sample = np.nonzero((partner >= 0) & (partner < len(support)))
        diagonal[sample, partner[delay, sample]] = terms[delay, sample]

    means = [_mean(constants, rows, side, cumulants) for side in (left, right)]
    return total + rows @ diagonal @ rows.T - (2 * length - 1) * np.outer(*means)


def _mean(constants: Array, rows: Array, side: Polynomial, cumulants: Array) -> Array:
    """E[φ F(m)]."""
    orders = np.arange(len(side.coefficients))
    factorials = np.cumprod(np.maximum(orders, 1.0))
    powers = side.taps[:, None] ** orders
    series = _series_exp((cumulants[orders] * powers.sum(axis=0) / factorials)[None, :, None])
    derivatives = _derivatives(side.coefficients) @ (series[0, :, 0] * factorials)
    operator = rows @ powers[: rows.shape[1]] * cumulants[orders + 1] / factorials
    return constants * derivatives[0] + operator @ derivatives


def _joint_cumulants(left: Array, right: Array, cumulants: Array, shape: tuple[int, int]) -> Array:
    """Entry [τ, a, b] is the cumulant of a copies of m(t) and b of m′(t − τ), for |τ| < length."""
    length, (a, b) = len(left), np.indices(shape)
    x, y = left[:, None] ** a[:, 0], right[:, None] ** b[0]
    spectra = [np.fft.rfft(powers, 2 * length, axis=0) for powers in (x, y[::-1])]
    sums = np.fft.irfft(spectra[0][:, :, None] * spectra[1][:, None, :], axis=0)[:-1]
    sums[:, :, 0], sums[:, 0, :] = x.sum(axis=0), y.sum(axis=0)
    return sums * cumulants[a + b]


def _series_exp(series: Array) -> Array:
    """The exponential of power series in two variables (the last two axes) with no constant."""
    a, b = np.indices(series.shape[1:])
    slope, result = series * (a + b), np.zeros_like(series)
    result[:, 0, 0] = 1
    for i, j in zip(*np.nonzero((a + b > 0) & ((a + b) % 2 == 0)), strict=True):
        terms = slope[:, : i + 1, : j + 1], result[:, i::-1, j::-1]
        result[:, i, j] = np.einsum("tab,tab->t", *terms) / (i + j)
    return result


def _derivatives(coefficients: Array) -> Array:
    """Row k holds the coefficients of derivative k."""
    table = np.zeros((len(coefficients),) * 2)
    for row in table:
        row[: len(coefficients)] = coefficients
        coefficients = polynomial.polyder(coefficients)
    return table
