"""The A and D criteria: one number for how well an experiment determines its parameters."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.studies.accuracy.result import Accuracy

# Each is a mean of the eigenvalues of the mean-square error matrix, so a variance.
CRITERIA: dict[str, Callable[[Array], float]] = {
    "A": lambda errors: float(errors.trace()) / len(errors),
    "D": lambda errors: math.exp(np.linalg.slogdet(errors).logabsdet / len(errors)),
}


def criterion_named(name: str) -> str:
    if not isinstance(name, str) or name.upper() not in CRITERIA:
        raise SymwienerError(
            f"There is no criterion {name!r}. Choose 'A', the trace of the error matrix, or 'D', "
            "its determinant."
        )
    return name.upper()


def mean_square_error(accuracy: Accuracy, names: Sequence[str], criterion: str) -> float:
    """The criterion on cov + bias biasᵀ of these parameters: infinite if one is unidentifiable."""
    if not accuracy.at.keys() >= set(names):  # a chosen zero has taken one out of the model
        return math.inf
    rows = [list(accuracy.at).index(name) for name in names]
    bias = np.array([accuracy.bias[name] for name in names])
    errors = accuracy.cov.take(rows, 0).take(rows, 1) + bias[:, None] * bias
    return CRITERIA[criterion](errors) if math.isfinite(errors.sum()) else math.inf
