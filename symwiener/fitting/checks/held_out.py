"""A fit on data that it has not seen."""

from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.fitting.checks.diagnosis import Agreement, Check
from symwiener.numeric.arrays import Array
from symwiener.numeric.residual_tests import ChiSquare
from symwiener.system.block import jet
from symwiener.system.compiled import System
from symwiener.system.dynamics import Dynamics
from symwiener.system.moments import moments_of
from symwiener.system.prediction import OperatingPoint, signal_after
from symwiener.system.record import Record

WARM_UP = 10  # outputs that set the state, and more behind a long delay
_WORSE = 4.0  # times the expected mean square: twice the RMSE


class Validation(NamedTuple):
    agreement: Agreement
    check: Check

    def faults(self, training: Agreement) -> list[str]:
        if not self.check.rejects or self.agreement.explained > training.explained / 2:
            return []
        return [
            f"The model fails on the held-out data: it explains {self.agreement.explained:.0%} of "
            f"their variance, against {training.explained:.0%} in the fit. Fit data that cover the "
            "same range of inputs, or try a simpler model."
        ]


def setting_outputs(dynamics: Dynamics, theta: Array, step: float) -> int:
    """How many outputs it takes to set the state."""
    memory, order = dynamics.reach(theta, step)[1], dynamics.order
    return max(WARM_UP, order) + max(memory - max(order, WARM_UP // 2), 0)


def validate(
    system: System, theta: Array, record: Record, operating: OperatingPoint, training: Agreement
) -> Validation:
    """The first outputs set the state, and are not scored."""
    first, parts = setting_outputs(system.dynamics, theta, record.clock.step), []
    for u, y in record.experiments:
        m, doubt = signal_after(system, theta, u, y[:first], operating)
        mean, variance, d_mean, _ = moments_of(system).jets(theta, m)
        variance[: len(doubt)] += (d_mean[0, : len(doubt)] * doubt) ** 2
        parts.append(jet((y, mean, variance), len(y))[:, first:])
    rows = np.hstack(parts)
    y, mean, variance = rows[:, ~np.isnan(rows[0])]
    if not len(y):
        raise SymwienerError(
            f"Held-out data need more than the {first} samples that set the state."
        )
    agreement = Agreement.of(y - mean, y)
    expected = max(variance.mean(), training.rmse**2) + 1e-16 * np.mean(y**2) + 1e-300
    ratio = agreement.rmse**2 / expected
    test = ChiSquare(len(y) * ratio / _WORSE, len(y))
    check = Check.of("held-out error", ratio, test.p_value, applied=not system.drifts)
    return Validation(agreement, check)
