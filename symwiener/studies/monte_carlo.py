"""Simulate, fit, and repeat."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from symwiener.criteria.criterion import Options
from symwiener.criteria.methods import method_named
from symwiener.display.progress import track
from symwiener.errors import FitError, SymwienerError
from symwiener.fitting.coordinates.symmetry import mirror
from symwiener.fitting.fit import Fitter
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.studies.accuracy import Forecast
from symwiener.studies.journal import Journal
from symwiener.studies.parallel import Workers
from symwiener.studies.study import Outcome, Study
from symwiener.system.noise import Noise
from symwiener.system.simulation import Simulator, count, generator

MAX_RUNS = 10**7


def monte_carlo(
    model: Wiener,
    at: Mapping[str, float],
    *,
    input: Any,
    n: int | None = None,
    dt: Any = None,
    t: Any = None,
    runs: int = 1000,
    methods: str | Sequence[str] = ("ml",),
    rng: Any = None,
    workers: Any = None,
    output: str | PathLike[str] | None = None,
    lags: int | None = None,
    simulations: int | None = None,
) -> Study:
    """Fit `runs` simulated records by each method, and compare with what `accuracy` predicts.

    Every method sees the same records, and no fit sees the truth. `workers` is the most processes
    to use (every core by default) or a Dask `Client`, and never changes the estimates. The study
    is saved to the JSON file `output` as it goes, and the same call resumes from there. `input`,
    `dt` and `t` are as for `simulate`.
    """
    is_list = isinstance(methods, Iterable) and not isinstance(methods, str)
    names = tuple(dict.fromkeys(map(str, methods if is_list else [methods])))
    if not names:
        raise SymwienerError("methods is empty. Name at least one, such as 'ml'.")
    runs = count(runs, "runs", MAX_RUNS)
    truth = Simulator(model, at, input, n, dt, t)
    options = Options.of(truth.law, lags, simulations, None)
    workers = Workers.of(workers)
    job = Run(truth, _visible_truth(truth), names, options, int(generator(rng).integers(2**63)))
    journal = Journal(output, job.settings(), (runs, len(names), 2, len(truth.theta)))
    journal.resume(any_seed=rng is None)
    job = replace(job, seed=int(journal.settings["seed"]))
    predicted = [Forecast(truth, name, options)(truth.theta) for name in names]
    with suppress(FitError):  # A record that is too short is refused here, once and clearly.
        job.fitter(np.random.default_rng(0))
    left = range(journal.done, runs)
    with closing(workers.map(job, left)) as results:
        journal.record(track(results, len(left), "Monte Carlo"))
    values = dict(zip(model.parameters, job.target.tolist(), strict=True))
    study = Study(
        {
            one.method: Outcome(one, values, estimates, covered == 1)
            for one, (estimates, covered) in zip(predicted, journal.by_method, strict=True)
        }
    )
    journal.save(study.to_dict())
    return study


@dataclass(frozen=True)
class Run:
    """One run as a function of its number alone, so that any worker gives the same result."""

    truth: Simulator
    target: Array  # what an interval should cover
    methods: tuple[str, ...]
    options: Options
    seed: int

    def __call__(self, number: int) -> Array:
        """(methods, 2, parameters): the estimates and whether their intervals cover, or NaN."""
        result = np.full((len(self.methods), 2, len(self.target)), np.nan)
        rng = np.random.default_rng([self.seed, number])
        with suppress(SymwienerError):
            fitter, options = self.fitter(rng), replace(self.options, rng=rng)
            for row, method in zip(result, self.methods, strict=True):
                with suppress(SymwienerError):
                    if (fit := fitter.fit(method, options)).converged:
                        low, high = zip(*fit.conf_int().values(), strict=True)
                        row[:] = fit.theta, (low <= self.target) & (self.target <= high)
        return result

    def settings(self) -> dict[str, Any]:
        """Everything that decides the result of a run, ready for JSON."""
        truth, clock, system = self.truth, self.truth.clock, self.truth.system
        inputs = [
            repr(one.law) if isinstance(one, Noise) else _digest(one) for one in truth.sources
        ]
        # Under coloured noise `ml` once meant the likelihood of each sample alone.
        is_joint = any(method_named(name).filters(system) for name in self.methods)
        return {
            **({"likelihood": "joint"} if is_joint else {}),
            "model": truth.model.to_dict(),
            "at": truth.values,
            "input": dict(zip(truth.model.inputs, inputs, strict=True))
            if inputs[1:]
            else inputs[0],
            **({} if clock.dt is None else {"dt": clock.dt}),
            **({} if clock.stamps is None else {"t": _digest(clock.stamps)}),
            "n": truth.n,
            "methods": list(self.methods),
            "lags": self.options.lags,
            "simulations": self.options.simulations,
            "seed": str(self.seed),  # many JSON readers would round so long a number
        }

    def fitter(self, rng: np.random.Generator) -> Fitter:
        truth = self.truth
        is_running = truth.is_random and not truth.system.dynamics.integrators
        record = truth.record(*truth.draw(rng))
        return Fitter(truth.model, record, initial="auto" if is_running else "rest")


def _digest(values: Array) -> str:
    return f"sha256:{hashlib.sha256(values.tobytes()).hexdigest()}"


def _visible_truth(truth: Simulator) -> Array:
    """The truth, or its mirror image if that is the one of the two which a fit reports."""
    signs = mirror(truth.system)
    return truth.theta if signs is None or truth.theta[signs.argmin()] >= 0 else truth.theta * signs
