"""The regression of y on past inputs when all is Gaussian: the formulas of Bussgang and Mehler."""

import math

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.bla.hermite import (
    derivative_means,
    hermite_nodes,
    hermite_series,
    significant_series,
)
from symwiener.numeric.bla.signals import Noises, Regressors, stacked


class GaussianRegression:
    """Its coefficients are E y, then β. Functions of m are given by their values at `nodes`.

    `taps` are those of m − E m, and the functions are `smooth` on that scale.
    """

    def __init__(self, taps: Array, regressors: Regressors, size: int, smooth: float) -> None:
        self._taps, self._regressors = taps, regressors
        self._std = math.sqrt(taps.dot(taps))
        self._shape = regressors.dual.dot(taps[: regressors.span])  # β of a sensor of gain one
        self.nodes = self._std * hermite_nodes(smooth / self._std, size)

    def gain(self, mean: Array) -> Array:
        return derivative_means(mean, self._std)[1]

    def jet(self, means: Array, d_centre: Array, d_taps: Array) -> Array:
        """The coefficients, then their derivatives, from μ and each ∂μ/∂θ at fixed m."""
        table = derivative_means(means, self._std)
        g, table = table[0].copy(), table[:, :2]
        table[1:] += d_centre[:, None] * g[1:3] + d_taps.dot(self._taps)[:, None] * g[2:]
        jet = np.empty((1 + len(self._shape), len(table)))
        jet[0], jet[1:] = table[:, 0], self._shape[:, None] * table[:, 1]
        jet[1:, 1:] += g[1] * self._regressors.dual.dot(d_taps[:, : self._regressors.span].T)
        return jet

    def covariance(self, mean: Array, variance: Array, noises: Noises) -> Array:
        """The long-run covariance of √N times the coefficients: (9) and (11) of the 2015 paper."""
        series = significant_series(mean)[0]
        slope = series[1] / self._std
        squares = variance + (mean - series[0] - slope * self.nodes) ** 2
        missed = slope * self._taps  # the linear part of y that the regression has too few lags for
        missed[: self._regressors.span] -= slope * self._shape.dot(self._regressors.responses)
        signals = [self._taps / self._std, missed, noises.v.taps / self._std, noises.e.taps]
        responses, rows = stacked(signals, self._regressors)
        squares = hermite_series(squares, 4)
        return _gaussian_scores(responses, rows, series, squares, self._regressors.stride)


def _gaussian_scores(
    signals: Array, rows: Array, series: Array, squares: Array, stride: int
) -> Array:
    """Σ_τ cov(φ(t) ε(t), φ(t − τ) ε(t − τ)), where φ is a one and then rows·w.

    `signals` are the responses of x, which is m at unit variance, of a linear signal ℓ, of v in
    the units of x, and of e. Then ε = r(x) + ℓ + noise, where r is μ past the linear term of its
    Hermite `series`. `squares` is the series of r² + C, which stands for a sample with itself.
    """
    size = 2 * rows.shape[1]
    spectra = np.fft.rfft(np.concatenate((signals, rows)), size)
    conjugates = spectra.conj()
    # Correlations with x, ℓ and themselves. Column τ has the other signal τ samples earlier.
    products = np.concatenate(
        (spectra * conjugates[0], spectra[4:] * conjugates[1], spectra[:4] * conjugates[:4])
    )
    correlations, shifts = np.fft.irfft(products), np.arange(size)
    if stride > 1:
        correlations[:, np.minimum(shifts, size - shifts) % stride > 0] = 0
    with_x, with_l = correlations[4 : len(spectra)], correlations[len(spectra) : -4]
    xx, ll, vv, ee = correlations[-4:]
    vv[0] = ee[0] = 0
    lx = correlations[1] + series[1] * vv

    # Mehler's formula for E[r r], E[r′ r], E[r′ r′] and E[r″ r] at each delay.
    terms, roots = len(series), np.sqrt(np.arange(1, len(series)))
    r, slope, bend = np.zeros((3, terms))
    r[2:] = series[2:]
    slope[:-1] = roots * r[1:]
    bend[:-1] = roots * slope[1:]
    pairs = np.array((r * r, slope * r, slope * slope, bend * r))
    pairs = pairs.dot(np.vander(xx + vv, terms, increasing=True).T)
    pairs[:, 0] = squares[0], squares[1] / 2, squares[2] * 0.5**0.5, 0

    # Isserlis' theorem pairs φ(t) with φ(t − τ), or each with ℓ or with a derivative of an r.
    power = np.fft.rfft(pairs[0] + ll + series[1] ** 2 * vv + ee).real
    now, reverse = with_x[:, 0], -shifts
    skew = pairs[1] + bend[0] * lx
    side = now[:, None] * (with_x.dot(pairs[3] + bend[1] * lx) + now * (pairs[2].sum() / 2))
    total = np.empty((1 + len(rows),) * 2)
    total[0, 0] = power[0]
    total[0, 1:] = total[1:, 0] = now * skew.sum() + with_x.dot(skew)
    power[1:-1] *= 2  # for the negative frequencies
    total[1:, 1:] = (
        (spectra[4:] * (power / size)).dot(conjugates[4:].T).real
        + (with_x * pairs[2]).dot(with_x[:, reverse].T)
        + with_l.dot(with_l[:, reverse].T)
        + (side + side.T)
    )
    return total
