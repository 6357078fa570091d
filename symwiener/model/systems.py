"""Dynamics from a python-control or scipy.signal system, without importing either."""

import sys
from collections.abc import Sequence
from typing import Any

from sympy import Add, Expr, Float, Integer

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.symbols import q


def from_system(system: Any) -> Expr:
    """G(q) of a discrete system with one input and one output."""
    if not system.dt:
        raise SymwienerError("the system is in continuous time; discretise it first")
    if hasattr(system, "ninputs"):  # python-control, which the caller has therefore imported
        _check_single(system.ninputs, system.noutputs)
        transfer = sys.modules["control"].tf(system)
        return _ratio(transfer.num[0][0], transfer.den[0][0])
    _check_single(system.inputs, system.outputs)
    transfer = system.to_tf()
    return _ratio(transfer.num, transfer.den)


def _check_single(inputs: int, outputs: int) -> None:
    if (inputs, outputs) != (1, 1):
        raise SymwienerError("the system must have one input and one output")


def _ratio(numerator: Sequence[float], denominator: Sequence[float]) -> Expr:
    """Both libraries list the coefficients of falling powers of q, down to q**0."""
    limits.TAPS.check(len(denominator))
    order = len(denominator) - 1

    def polynomial(coefficients: Sequence[float]) -> Expr:
        return Add(*(_number(c) * q ** (k - order) for k, c in enumerate(coefficients[::-1])))

    return polynomial(numerator) / polynomial(denominator)


def _number(value: float) -> Expr:
    return Integer(int(value)) if float(value).is_integer() else Float(float(value))
