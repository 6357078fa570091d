"""A model of the noise for a winner whose errors are coloured. Its simulation comes first."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import scipy  # which loads `linalg` on first use

from symwiener.errors import SymwienerError
from symwiener.fitting.checks.training import Training
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.result import Fit
from symwiener.model.laws import Gaussian
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import is_stable
from symwiener.numeric.linear_fit import lagged, regress
from symwiener.studies.parallel import Workers, parallel_map
from symwiener.studies.search.winner import refit
from symwiener.system.compiled import system_of
from symwiener.system.record import Record

_MOST_POLES, _MOST_ZEROS, _LONG = 4, 2, 16
_SPOILT = 1.05  # times the RMSE of the simulation fit
_APART = (
    "Fitted together, the noise would spoil the simulation, as it does for a plant outside the "
    "model's class. So G and f are those of the simulation fit, and e models what they leave."
)

Start = tuple[Wiener, dict[str, float]]


def with_noise_model(plain: Fit, record: Record, workers: Workers) -> Fit:
    """Of the joint fits that simulate as well, the likeliest. Or else the errors' own filter."""
    training, model = plain.training, plain.model
    errors = training.simulation_errors
    if model.e.var == 0 or (found := _arma(errors)) is None:
        return plain
    e, values = found
    starts = [(model.replace(var_v=0, e=e), plain.params | values)]
    if model.v.var != 0:
        v = Gaussian(filter="1/(1 - p/q)")
        starts.append((model.replace(v=v, var_e=None), plain.params | {"p": 0.6}))
    job = partial(_joint, record, plain.initial)
    fits = filter(None, parallel_map(job, starts, workers, "Modelling the noise"))
    limit = _SPOILT * training.training.rmse
    sound = [
        one
        for one in fits
        if one.training.training.rmse < limit and len(one.faults) <= len(plain.faults)
    ]
    apart = [] if sound else _apart(plain, record, e, values)
    return min([*sound, *apart, plain], key=lambda one: one.diagnosis.bic)


def _joint(record: Record, initial: str, start: Start) -> Fit | None:
    with suppress(SymwienerError):
        return refit(start[0], record, start[1], initial)
    return None


def _apart(plain: Fit, record: Record, e: Gaussian, values: dict[str, float]) -> list[Fit]:
    """The simulation fit beside a fit of its errors. Each part keeps its own intervals."""
    if plain.model.v.var != 0:
        plain = refit(plain.model.replace(var_v=0), record, plain.params, plain.initial)
    training = plain.training
    errors = np.full(record.length, np.nan)
    errors[training.problem.times()] = training.simulation_errors[training.problem.times()]
    noise = Wiener("0", "x", var_v=0, e=e)
    if not (rest := _joint(record.of_inputs([0]).replaced(y=errors), "rest", (noise, values))):
        return []
    model, kept = plain.model.replace(e=e), len(plain.params) - 1  # all but σe, which is last
    params = dict(list(plain.params.items())[:kept]) | rest.params
    profiles = {k: one for k, one in plain.uncertainty.profiles.items() if k < kept}
    profiles |= {kept + k: one for k, one in rest.uncertainty.profiles.items()}
    cov = scipy.linalg.block_diag(plain.cov[:kept, :kept], rest.cov)
    problem = training.problem.like(system=system_of(training.problem.system.model.replace(e=e)))
    point = np.concatenate((training.theta[:kept], rest.theta, training.point[kept + 1 :]))
    return [
        replace(
            plain,
            model=model,
            params=params,
            spread=Uncertainty(cov, profiles),
            notes=(*plain.notes, _APART),
            evidence=Training(problem, point, (), is_filtered=True),
        )
    ][: rest.converged]


def _arma(errors: Array) -> tuple[Gaussian, dict[str, float]] | None:
    """The filter that Schwarz's criterion picks, by Hannan and Rissanen's two regressions."""
    errors = np.nan_to_num(errors)
    long = min(_LONG, len(errors) // 8)
    past, n = lagged(errors, np.arange(1, 1 + max(long, _MOST_POLES))), len(errors) - long
    news = errors - regress(past[:long, long:], errors[long:])[0].dot(past[:long])
    past_news, found = lagged(news, np.arange(1, 1 + _MOST_ZEROS)), []
    for poles in range(_MOST_POLES + 1):
        for zeros in range(min(poles, _MOST_ZEROS) + 1):
            rows = np.vstack((past[:poles], past_news[:zeros]))[:, long:]
            weights = regress(rows, errors[long:])[0]
            power = float(np.mean((errors[long:] - weights.dot(rows)) ** 2)) + 1e-300
            if is_stable(np.r_[1, -weights[:poles]]) and is_stable(np.r_[1, weights[poles:]]):
                score = n * math.log(power) + len(weights) * math.log(n)
                found.append((score, poles, zeros, weights.tolist(), power))
    _, poles, zeros, weights, power = min(found)
    if not poles:
        return None
    above = "".join(f" + z{k}*q**-{k}" for k in range(1, zeros + 1))
    below = "".join(f" - p{k}*q**-{k}" for k in range(1, poles + 1))
    names = [
        f"{letter}{k + 1}" for letter, count in (("p", poles), ("z", zeros)) for k in range(count)
    ]
    values = dict(zip(names, weights, strict=True)) | {"sigma_e": math.sqrt(power)}
    return Gaussian(filter=f"(1{above})/(1{below})"), values
