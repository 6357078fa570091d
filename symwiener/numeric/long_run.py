"""The covariance of a sum of serially correlated terms, from an autoregression on their past."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy  # which loads `special` on first use

from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import positive_part, unit_scale
from symwiener.numeric.solver import damped_solve

MAX_TERMS = 2**16  # more are pooled with their neighbours, which leaves their sum as it is
_Z = 1.959964  # the normal quantile of a 95% interval
_LEAST_FREEDOM = 2.0
_TERMS = 32


class Autoregression(NamedTuple):
    """A series regressed on its own means over lags 1, 2, 3–4, 5–8, … (Corsi's cascade).

    A few such terms hold a slow drift under white noise, which would take hundreds of plain lags.
    """

    denominator: Array  # the filter that whitens the series
    innovations: Array

    @classmethod
    def of(cls, series: Array, reach: int | None = None) -> "Autoregression":
        """With as many terms as Akaike's criterion picks, unless their `reach` is known."""
        n = len(series)
        ends = 2 ** np.arange((n // 8).bit_length())
        if reach is not None:
            ends = np.unique(np.geomspace(1, min(reach, n // 8 + 1), _TERMS).round().astype(int))
        if not len(ends) or not 0 < (power := series.dot(series)) < math.inf:
            return cls(np.ones(1), series)
        running = np.concatenate((np.zeros(ends[-1] + 1), series)).cumsum()
        sums = np.array([running[ends[-1] - lag :][:n] for lag in (0, *ends)])
        widths = np.diff(ends, prepend=0)
        means = -np.diff(sums, axis=0) / widths[:, None]
        gram, moment = means.dot(means.T), means.dot(series)
        counts = range(len(ends) + 1) if reach is None else [len(ends)]
        fits = (damped_solve(gram[:k, :k], moment[:k]) for k in counts)
        weights = min(fits, key=lambda w: _akaike(power - w.dot(moment[: len(w)]), len(w), n))
        if not (terms := len(weights)):
            return cls(np.ones(1), series)
        innovations = series - weights.dot(means[:terms])
        # The long-run deviation is σ/(1 − Σ weights), and a slow series leaves that in doubt. So it
        # is raised as Student's quantile exceeds the normal one.
        rest = max(1 - weights.sum(), 1 / n)
        doubt = innovations.var() * damped_solve(gram[:terms, :terms], np.ones(terms)).sum()
        freedom = max(rest**2 / (2 * doubt + 1e-300), _LEAST_FREEDOM)
        weights[-1] += 1 - weights.sum() - rest * _Z / scipy.special.stdtrit(freedom, 0.975)
        return cls(np.append(1, -np.repeat(weights / widths[:terms], widths[:terms])), innovations)

    def spectrum(self, size: int) -> Array:
        """At the frequencies of a real FFT of this size."""
        power = self.innovations.dot(self.innovations) / len(self.innovations)
        return power / np.abs(np.fft.rfft(self.denominator, size)) ** 2

    @property
    def long_run_terms(self) -> Array:
        """Uncorrelated terms whose sum varies as that of the series does."""
        return self.innovations / self.denominator.sum()


def long_run_covariance(parts: Iterable[Array], n: int, reach: int | None = None) -> Array:
    """That of the sum of n terms, which come in time order as blocks of (rows, samples)."""
    group = -(-n // MAX_TERMS)
    rows = np.hstack([np.add.reduceat(one, np.arange(0, one.shape[1], group), 1) for one in parts])
    rows -= rows.mean(1, keepdims=True)
    reach = reach and -(-reach // group)
    terms = np.array([Autoregression.of(row, reach).long_run_terms for row in rows])
    return terms.dot(terms.T)


def with_colour(
    white: Array, parts: Iterable[tuple[Array, Array]], variance: float | None = None
) -> Array:
    """The covariance of a sum of terms, from its value if they were `white`.

    Each part holds loadings and a series, whose product is a share of some terms. Only the series
    need be stationary, so this holds for the loadings of a step response too. A `variance`
    other than one belies `white`, and then only those shares count.
    """
    coloured, rest = np.zeros_like(white), white.copy()
    for loadings, series in parts:
        coloured += _filtered_covariance(loadings, series)
        rest -= loadings.dot(loadings.T)
    if variance is not None and coloured.any():
        return variance * coloured
    return coloured + positive_part(rest, unit_scale(white)) if np.isfinite(rest).all() else rest


def _filtered_covariance(loadings: Array, series: Array) -> Array:
    """That of Σ loadings(t)·x(t), for an x of unit variance and the colour of `series`."""
    size = 2 * len(series)
    series = series - series.mean()
    if not (power := series.dot(series) / len(series)):
        return loadings.dot(loadings.T)
    weights = Autoregression.of(series).spectrum(size) / (power * size)
    weights[1:-1] *= 2  # for the negative frequencies
    transform = np.fft.rfft(loadings, size)
    return (transform * weights).dot(transform.conj().T).real


def _akaike(squares: float, terms: int, n: int) -> float:
    return n * math.log(max(squares, 1e-300)) + 2 * terms
