"""The score of a structure: its error on blocks of time that were not fitted, plus a price.

Leaving a block out moves the estimates by about one Newton step, so the scores and the information
of each block give the cross-validated error with no further fit.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import autocovariance
from symwiener.numeric.solver import damped_solve

RESOLUTION = 1e-7  # errors this small, relative to the spread of y, count as none
SPOILT = 1.1  # times the RMSE of least squares, which no likelier model's simulation may pass
BLOCKS = 60  # which join into any of these numbers of folds
_FOLDS = (5, 6, 10, 12, 20, 30, 60)
_FEWEST = 10  # independent samples in any record
_PER_FOLD = 4  # independent samples, so that the errors of two folds are nearly unrelated
_LEFT_OUT = 0.9  # of a fold's weight: the one that holds a lone step would take all with it
_WHOLLY = 0.999
_LOSS = 4.0  # in deviance: two standard errors of one parameter
_COARSE, _CHANCE = 10, 1.6  # folds, and an optimism that white errors seldom reach over those
_AKAIKE = 2.0
_MEMORY = 8  # of the autoregression that models the errors


@dataclass(frozen=True)
class Merit:
    """A criterion by block of time. Its costs are ε²/2, or else minus the log-density."""

    counts: Array
    costs: Array
    scores: Array
    information: Array
    floor: float | None  # on the mean of ε², which is None for a likelihood
    parameters: float
    states: int  # past those of the first experiment, which count as parameters
    surplus: float  # deviance per sample, for outputs that the criterion leaves out
    _known: dict[tuple[int, float], Array] = field(default_factory=dict)
    scored: dict["Judge", float] = field(default_factory=dict)

    def left_out(self, folds: int, share: float = _LEFT_OUT) -> Array:
        """The cost of each fold, from the estimates of the others."""
        if (folds, share) not in self._known:
            costs, scores, information = (
                one.reshape(folds, -1, *one.shape[1:]).sum(1)
                for one in (self.costs, self.scores, self.information)
            )
            rest = information.sum(0) - share * information
            steps = damped_solve(rest, share * scores[..., None])[..., 0]
            rises = np.vecdot(steps, scores + (information @ steps[..., None])[..., 0] / 2)
            self._known[folds, share] = costs + np.nan_to_num(np.abs(rises), nan=np.inf)
        return self._known[folds, share]

    def deviance(self, cost: float | None = None, n: float | None = None) -> float:
        """−2 log-likelihood per sample, by default of the fit itself."""
        twice = 2 * (self.costs.sum() if cost is None else cost) / (n or self.counts.sum())
        return deviance(twice, self.floor) + self.surplus

    @property
    def optimism(self) -> float:
        """What it loses on unfitted blocks, over what it would to white errors of one size."""
        gain = self.deviance(self.left_out(_COARSE).sum()) - self.deviance()
        ratio = gain * self.counts.sum() / (_AKAIKE * self.scores.shape[1])
        return float(ratio) if ratio > _CHANCE else 1.0


def deviance(twice_the_cost: float, floor: float | None) -> float:
    if floor is None:
        return twice_the_cost
    return math.log(2 * math.pi * math.e * (max(twice_the_cost, 0) + floor))


def colour(errors: Array, m: Array) -> float:
    """The spectrum of the errors over their variance, averaged where m has its power."""
    power = np.abs(np.fft.rfft(m - m.mean())) ** 2 + 1e-300
    return max(float(np.average(_relative_spectrum(errors), weights=power)), 1.0)


class Judge(NamedTuple):
    """Under white errors its score is Schwarz's criterion, and under others it trusts them less."""

    n: float  # independent samples that would hold as much evidence

    @classmethod
    def of(cls, samples: int, inflation: float) -> "Judge":
        """`inflation` is how many times more a useless parameter gains than from plain noise."""
        coarse = 2 ** (round(4 * math.log2(min(inflation, samples / _FEWEST))) / 4)
        return cls(samples / max(coarse, 1.0))  # coarse, so that scores seldom need working again

    @property
    def price(self) -> float:
        """Of one parameter. Cross-validation charges Akaike's part of it."""
        return max(math.log(self.n), _AKAIKE)

    @property
    def folds(self) -> int:
        return max((one for one in _FOLDS if one * _PER_FOLD <= self.n), default=_FOLDS[0])

    def score(self, merit: Merit) -> float:
        """The lower the better."""
        if self not in merit.scored:
            # Where the blocks happen to agree, a parameter still costs what it does on average.
            fitted = merit.deviance() + _AKAIKE * merit.parameters / self.n
            left_out = merit.deviance(merit.left_out(self.folds).sum())
            merit.scored[self] = self._priced(max(left_out, fitted), merit)
        return merit.scored[self]

    def holds(self, merit: Merit, plain: Merit) -> bool:
        """Whether it beats a plainer structure on a few long folds, each wholly left out.

        It must do so even without the fold in which it gains the most, and may clearly lose in one
        at most.
        """
        folds = np.eye(_FOLDS[0], dtype=bool)

        def on(kept: np.ndarray, merit: Merit) -> float:
            counts = merit.counts.reshape(len(folds), -1).sum(1)
            return merit.deviance(
                merit.left_out(len(folds), _WHOLLY)[kept].sum(), counts[kept].sum()
            )

        others = (
            self._priced(on(~one, merit), merit) < self._priced(on(~one, plain), plain)
            for one in folds
        )
        chance = _LOSS * len(folds) / merit.counts.sum()
        return all(others) and sum(on(one, merit) > on(one, plain) + chance for one in folds) < 2

    def _priced(self, left_out: float, merit: Merit) -> float:
        return (
            self.n * left_out + (self.price - _AKAIKE) * merit.parameters + _AKAIKE * merit.states
        )


def _relative_spectrum(errors: Array) -> Array:
    """By Levinson's recursion, with the order that Schwarz's criterion picks: flat if white."""
    n, covariance = len(errors), autocovariance(errors - errors.mean(), _MEMORY)
    correlation = covariance / (covariance[0] or 1.0)
    fits = [(np.ones(1), 1.0)]
    for order in range(1, _MEMORY + 1):
        a, left = np.append(fits[-1][0], 0), fits[-1][1]
        reflection = -a @ correlation[order::-1] / left
        fits.append((a + reflection * a[::-1], left * (1 - reflection**2)))
    a, left = min(fits, key=lambda fit: n * np.log(fit[1]) + math.log(n) * len(fit[0]))
    return np.minimum(left / np.abs(np.fft.rfft(a, n)) ** 2, n / 10)
