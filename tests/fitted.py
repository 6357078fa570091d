"""A fit with chosen estimates, for tests of what is done with one. It takes no fitting."""

import numpy as np

from symwiener.fitting.checks.diagnosis import Agreement, Diagnosis
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.result import Fit
from symwiener.system.prediction import OperatingPoint


def fit_at(model, at, dt=None, cov=None, inputs=None, level=0.0):
    params = {name: float(at[name]) for name in model.parameters}
    cov = np.diag([(1e-3 * value) ** 2 for value in params.values()]) if cov is None else cov
    operating = OperatingPoint(inputs or [0.0] * len(model.paths), 1.0, level)
    return Fit(
        model=model,
        method="ml",
        params=params,
        spread=Uncertainty(np.array(cov, float).reshape(len(params), len(params)), {}),
        converged=True,
        n=100,
        missing=0,
        initial="rest",
        dt=dt,
        bounds={},
        faults=(),
        notes=(),
        evidence=Diagnosis(Agreement(100, 0.1, 0.9), 0.0, 0.0, 0.0, (), operating),
    )
