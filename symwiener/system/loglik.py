"""`loglik`: the exact log-density of each output."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system.arguments import is_experiment_list
from symwiener.system.compiled import checked_model, system_of
from symwiener.system.density import density
from symwiener.system.predictor import log_densities
from symwiener.system.record import Record


def loglik(
    model: Wiener, at: Mapping[str, Any] | None, u: Any, y: Any, *, dt: Any = None, t: Any = None
) -> Array | list[Array]:
    """log p(y(t) | u, the outputs before it), from rest and with the noise stationary.

    `at` gives every parameter by name. A missing output (NaN) gives NaN, and one that bounded
    noises cannot produce gives -inf. Lists of experiments give a list of arrays. A model in s needs
    the step `dt` or the time stamps `t`.
    """
    record = Record.of(u, y, checked_model(model), dt, t)
    system = system_of(model, record.clock.dt)
    theta, results = system.theta(at), []
    for inputs, measured in record.experiments:
        m = system.driven(theta, inputs)
        if system.has_coloured_noise:
            results.append(log_densities(system, theta, m, measured))
            continue
        is_present = ~np.isnan(measured)
        log_p = density(system.model).log(theta, m[is_present], measured[is_present])
        if np.isnan(log_p).any():
            raise SymwienerError(density(system.model).why_undefined(theta))
        results.append(np.full(measured.size, np.nan))
        results[-1][is_present] = log_p
    return results if is_experiment_list(y) else results[0]
