"""How well a fitted model explains its data: all that a saved fit remembers of them."""

import math
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.residual_tests import REJECTION, ChiSquare
from symwiener.system.prediction import OperatingPoint


class Check(NamedTuple):
    name: str
    value: float
    p_value: float
    rejects: bool
    applied: bool = True  # or else the model allows for what the check would find

    @classmethod
    def of(cls, name: str, value: float, p_value: float, *, applied: bool = True) -> "Check":
        return cls(
            name, float(value), float(p_value), bool(applied and p_value < REJECTION), applied
        )

    @classmethod
    def chi_square(cls, name: str, test: ChiSquare, *, applied: bool = True) -> "Check":
        return cls.of(name, test.statistic, test.p_value, applied=applied)


class Agreement(NamedTuple):
    """The conditional mean against measured outputs."""

    n: int
    rmse: float
    explained: float  # the share of the variance of y

    @classmethod
    def of(cls, errors: Array, y: Array) -> "Agreement":
        power = float(np.mean(errors**2))
        return cls(len(y), math.sqrt(power), 1 - power / (float(y.var()) or math.nan))


class Diagnosis(NamedTuple):
    training: Agreement
    loglik: float  # NaN where y has no density
    aic: float
    bic: float
    checks: tuple[Check, ...]
    operating: OperatingPoint
