"""A model of the noise for a winner whose errors are coloured. Its simulation comes first."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy  # which loads `linalg` on first use

from symwiener.errors import SymwienerError
from symwiener.fitting import notes
from symwiener.fitting.checks.training import Training
from symwiener.fitting.fit import MAX_NOISE_POLES
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.result import Fit
from symwiener.model.laws import Gaussian
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter, is_stable
from symwiener.numeric.linear_fit import lagged, regress
from symwiener.numeric.sandwich import invert
from symwiener.studies.parallel import Workers, parallel_map
from symwiener.studies.search.ranking import RESOLUTION, SPOILT
from symwiener.studies.search.winner import refit
from symwiener.system.compiled import system_of
from symwiener.system.record import Record

_MOST_ZEROS, _LONG = 2, 16
_APART = (
    "Fitted together, the noise would spoil the simulation, as it does for a plant outside the "
    "model's class. So G and f are those of the simulation fit, and e models what they leave. "
    "To repeat that fit, paste the model without its e."
)
_IF_CLOSED = (
    "The input follows the errors, as it does under feedback, which would bias this simulation "
    "fit. If the loop was closed, paste the model into `fit`, which fits its noise along with it."
)

Start = tuple[Wiener, dict[str, float]]


class Arma(NamedTuple):
    e: Gaussian
    values: dict[str, float]  # in the order of the law's parameters
    cov: Array


def with_noise_model(plain: Fit, record: Record, workers: Workers) -> Fit:
    """Of the joint fits that simulate as well, the likeliest. Or else the errors' own filter."""
    training, model = plain.training, plain.model
    is_exact = training.training.rmse < 10 * RESOLUTION * record.output_scale
    if is_exact or model.e.var == 0 or (arma := _arma(training)) is None:
        return plain
    var_v = 0 if model.v.var.free_symbols else model.v.var  # a number sets the scale of a relay
    starts = [(model.replace(var_v=var_v, e=arma.e), plain.params | arma.values)]
    if model.v.var.free_symbols:
        v = Gaussian(filter="1/(1 - ar1/q)")
        starts.append((model.replace(v=v, var_e=None), plain.params | {"ar1": 0.6}))
    job = partial(_joint, record, plain.initial)
    fits = filter(None, parallel_map(job, starts, workers, "Modelling the noise"))
    limit = SPOILT * training.training.rmse
    sound = [
        one
        for one in fits
        if one.training.training.rmse < limit and len(one.faults) <= len(plain.faults)
    ]
    apart = [] if sound else _apart(plain, record)
    return min([*sound, *apart, plain], key=lambda one: one.diagnosis.bic)


def _joint(record: Record, initial: str, start: Start) -> Fit | None:
    with suppress(SymwienerError):
        return refit(start[0], record, start[1], initial)
    return None


def _apart(plain: Fit, record: Record) -> list[Fit]:
    """The simulation fit beside a regression of its errors. Each part keeps its own intervals."""
    if plain.model.v.var.free_symbols:
        plain = refit(plain.model.replace(var_v=0), record, plain.params, plain.initial)
    training, kept = plain.training, len(plain.params) - 1  # all but σe, which is last
    if (arma := _arma(training)) is None:
        return []
    profiles = {k: one for k, one in plain.uncertainty.profiles.items() if k < kept}
    system = system_of(training.problem.system.model.replace(e=arma.e))
    theta = np.r_[training.theta[:kept], list(arma.values.values()), training.point[kept + 1 :]]
    feedback = notes.feedback(training.problem.system, "ml")
    whole = replace(
        plain,
        model=plain.model.replace(e=arma.e),
        params=dict(list(plain.params.items())[:kept]) | arma.values,
        spread=Uncertainty(scipy.linalg.block_diag(plain.cov[:kept, :kept], arma.cov), profiles),
        faults=tuple(_IF_CLOSED if one == feedback else one for one in plain.faults),
        notes=(*plain.notes, _APART),
        evidence=Training(training.problem.like(system=system), theta, (), is_filtered=True),
    )
    return [whole]


def _arma(training: Training) -> Arma | None:
    """The filter that Schwarz's criterion picks, by Hannan and Rissanen's two regressions."""
    errors = np.zeros(training.problem.record.length)
    times = training.problem.times()
    errors[times] = training.simulation_errors[times]
    long = max(min(_LONG, len(times) // 8), MAX_NOISE_POLES)
    past, times = lagged(errors, np.arange(1, 1 + long)), times[long:]
    news = errors - regress(past[:, times], errors[times])[0].dot(past)
    past_news, n, found = lagged(news, np.arange(1, 1 + _MOST_ZEROS)), len(times), []
    for poles in range(MAX_NOISE_POLES + 1):
        for zeros in range(min(poles, _MOST_ZEROS) + 1):
            rows = np.vstack((past[:poles], past_news[:zeros]))[:, times]
            weights = regress(rows, errors[times])[0]
            above, below = np.r_[1, weights[poles:]], np.r_[1, -weights[:poles]]
            if is_stable(above) and is_stable(below):
                power = float(np.mean(apply_filter(below, above, errors)[times] ** 2)) + 1e-300
                score = n * math.log(power) + len(weights) * math.log(n)
                found.append((score, poles, zeros, weights.tolist(), power, rows.dot(rows.T)))
    _, poles, zeros, weights, power, gram = min(found, key=lambda one: one[0])
    if not poles:
        return None
    e = Gaussian("sigma_e**2", filter=f"(1{_terms('+ ma', zeros)})/(1{_terms('- ar', poles)})")
    cov = scipy.linalg.block_diag([[power / (2 * n)]], power * invert(gram).matrix)
    return Arma(e, dict(zip(e.parameters, [math.sqrt(power), *weights], strict=True)), cov)


def _terms(start: str, count: int) -> str:
    return "".join(f" {start}{k}*q**-{k}" for k in range(1, count + 1))
