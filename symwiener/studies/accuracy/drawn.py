"""Accuracy under a law that has no exact average: the mean over sequences drawn from it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.input_laws import family
from symwiener.studies.accuracy.result import Accuracy
from symwiener.system.simulation import Simulator

MAX_SAMPLES = 10**6
_FEWEST, _MOST = 8, 64  # sequences
_SEED = (2018, 2015)


def is_averaged(truth: Simulator) -> bool:
    """Whether m is stationary, and filtered from white noises of one family."""
    dynamics, clock = truth.system.dynamics, truth.clock
    is_linear = not any(path.has_actuator for path in dynamics.paths)
    is_stationary = not dynamics.integrators and bool(clock.stamps is None or clock.dt)
    return bool(truth.law and family(truth.law)) and is_linear and is_stationary


def drawn_experiments(truth: Simulator, samples: int) -> list[Simulator]:
    """About this many samples in all. There are none if the inputs need no drawing."""
    if not truth.is_random or is_averaged(truth):
        return []
    if truth.n > MAX_SAMPLES:
        raise SymwienerError(
            f"This model is planned on sequences drawn from the law, so n has a limit of "
            f"{MAX_SAMPLES:,}. Ask for fewer samples."
        )
    if truth.system.dynamics.integrators:  # whose information never averages out along a sequence
        samples *= _MOST
    rng, count = np.random.default_rng(_SEED), min(max(-(-samples // truth.n), _FEWEST), _MOST)
    return [truth.with_drawn_inputs(rng) for _ in range(count)]


def pooled(each: Sequence[Accuracy], note: str) -> Accuracy:
    """By the law of total variance, in which a bias that depends on the input is a spread."""
    biases = np.array([list(one.bias.values()) for one in each])
    scatter = biases - biases.mean(0)
    cov = np.mean([one.cov for one in each], 0) + scatter.T.dot(scatter) / (len(each) - 1)
    bias = dict(zip(each[0].bias, biases.mean(0).tolist(), strict=True))
    notes = dict.fromkeys((note, *(said for one in each for said in one.notes)))
    return replace(each[0], cov=cov, bias=bias, notes=tuple(notes))
