"""The delta method, for a covariance in which some parameters have no finite error."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symwiener.numeric.arrays import Array, at_trial_points

_STEP = 1e-4  # of a standard error
_PROBE = 1e-2  # of a parameter that has none, to see whether it has any effect
_ROUNDING = 1e-14  # of a value, in a difference over a _STEP
_NO_EFFECT = 1e-9  # over a _PROBE, which allows for quadrature


@at_trial_points
def jacobian(function: Callable[[Array], Any], theta: Array, cov: Array) -> np.ndarray:
    """A row for each parameter, exactly zero where it has no effect.

    The differences go forwards, since a variance may be at zero.
    """
    value = np.asarray(function(theta))
    rows = np.zeros((len(theta), *value.shape), value.dtype)
    for index, error in enumerate(np.sqrt(cov.diagonal()).tolist()):
        size, is_finite = abs(theta.item(index)), error < np.inf
        step = max(_STEP * min(error, size or error), 1e-11 * size) if is_finite else _PROBE * size
        moved = theta.copy()
        moved[index] += (step := step or _PROBE)
        change = function(moved) - value
        noise = (_ROUNDING if is_finite else _NO_EFFECT) * np.abs(value)
        rows[index] = np.where(np.abs(change) <= noise, 0, change / step)
    return rows


@at_trial_points
def standard_errors(rows: np.ndarray, cov: Array) -> Array:
    """Of each column, and infinite where it moves with a parameter whose own error is."""
    finite = np.isfinite(cov.diagonal())
    known = rows[finite]
    variances = (known.conj() * cov[np.ix_(finite, finite)].dot(known)).sum(0)
    return np.where((rows[~finite] != 0).any(0), np.inf, np.sqrt(np.abs(variances)))
