"""Simulate, fit, and repeat."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from symwiener.display.progress import track
from symwiener.errors import FitError, SymwienerError
from symwiener.estimators.criterion import Options
from symwiener.estimators.fitting import Fitter
from symwiener.estimators.record import Experiment, Record
from symwiener.estimators.simulation import Simulator, count, generator
from symwiener.estimators.symmetry import mirror
from symwiener.estimators.system import system_of
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.studies.accuracy import predict_accuracy
from symwiener.studies.study import Outcome, Study

MAX_RUNS = 10**7


def monte_carlo(
    model: Wiener,
    at: Mapping[str, float],
    *,
    input: Any,
    n: int | None = None,
    runs: int = 1000,
    methods: str | Sequence[str] = ("ml",),
    rng: Any = None,
    workers: Any = None,
    lags: int | None = None,
    simulations: int | None = None,
) -> Study:
    """Fit `runs` simulated records by each method, and compare with what `accuracy` predicts.

    Every method sees the same records, and no fit sees the truth.
    """
    names = tuple(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if not names:
        raise SymwienerError("methods is empty. Name at least one, such as 'ml'.")
    runs = count(runs, "runs", MAX_RUNS)
    truth = Simulator(model, at, input, n)
    options = Options.of(truth.law, lags, simulations, None)
    predicted = [predict_accuracy(truth, name, options) for name in names]
    trial = Trial(truth, names, options, int(generator(rng).integers(2**63)))
    with suppress(FitError):
        trial.fitter(
            np.random.default_rng(0)
        )  # refuses a record that is too short, once and clearly
    results = np.array([trial(run) for run in track(range(runs), runs, "Monte Carlo")])
    theta = _visible_truth(truth)
    estimates, low, high = np.moveaxis(results, (2, 1), (0, 1))
    covered, values = (
        (low <= theta) & (theta <= high),
        dict(zip(model.parameters, theta.tolist(), strict=True)),
    )
    return Study(
        {
            name: Outcome(predicted[k], values, estimates[k], covered[k])
            for k, name in enumerate(names)
        }
    )


@dataclass(frozen=True)
class Trial:
    """One run as a function of its number alone, so that any worker gives the same result."""

    truth: Simulator
    methods: tuple[str, ...]
    options: Options
    seed: int

    def __call__(self, run: int) -> Array:
        """(methods, 3, parameters): the estimates and the ends of their intervals, or NaN."""
        result = np.full((len(self.methods), 3, len(self.truth.theta)), np.nan)
        rng = np.random.default_rng([self.seed, run])
        with suppress(SymwienerError):
            fitter = self.fitter(rng)
            options = Options(self.options.input, self.options.lags, self.options.simulations, rng)
            for row, method in zip(result, self.methods, strict=True):
                with suppress(SymwienerError):
                    if (fit := fitter.fit(method, options)).converged:
                        row[0], row[1:].T[:] = fit.theta, list(fit.conf_int().values())
        return result

    def fitter(self, rng: np.random.Generator) -> Fitter:
        return Fitter(self.truth.model, Record((Experiment(*self.truth.draw(rng)),)))


def _visible_truth(truth: Simulator) -> Array:
    """The truth, or its mirror image if that is the one of the two which a fit reports."""
    with np.errstate(all="ignore"):
        signs = mirror(system_of(truth.model))
    return truth.theta if signs is None or truth.theta[signs.argmin()] >= 0 else truth.theta * signs
