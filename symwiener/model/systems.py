"""Dynamics from a python-control or scipy.signal system, without importing either."""

import sys
from collections.abc import Sequence
from typing import Any

from sympy import Add, Expr, Float, Integer, Mul

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.symbols import q


def from_system(system: Any) -> Expr:
    """G(q) of a discrete system with one input and one output.

    Poles that it holds as roots or eigenvalues stay in factors, for their product would lose them.
    """
    is_control = hasattr(system, "ninputs")  # python-control, which the caller has then imported
    _check_single(
        *((system.ninputs, system.noutputs) if is_control else (system.inputs, system.outputs))
    )
    if not (system.dt or (is_control and system.dt is None)):  # which leaves the time base open
        raise SymwienerError("the system is in continuous time; discretise it first")
    if hasattr(system, "A"):
        return _from_state_space(system.A, system.B, system.C, system.D)
    if hasattr(system, "gain"):
        delay = q ** (len(system.zeros) - len(system.poles))
        return _number(system.gain) * delay * _factors(system.zeros) / _factors(system.poles)
    transfer = sys.modules["control"].tf(system) if is_control else system
    numerator, denominator = (
        one[0][0] if is_control else one for one in (transfer.num, transfer.den)
    )
    limits.TAPS.check(len(denominator))
    return (
        q ** (len(numerator) - len(denominator)) * _in_delays(numerator) / _in_delays(denominator)
    )


def _from_state_space(a: Any, b: Any, c: Any, d: Any) -> Expr:
    """The numerator is the denominator times the impulse response, which cancels few digits."""
    np = sys.modules["numpy"]  # which the system's own library has imported
    limits.TAPS.check(len(a))
    poles = np.linalg.eigvals(a)
    taps = [d.item(), *((c @ np.linalg.matrix_power(a, k) @ b).item() for k in range(len(a)))]
    return _in_delays(np.convolve(np.poly(poles).real, taps)[: len(taps)]) / _factors(poles)


def _check_single(inputs: int, outputs: int) -> None:
    if (inputs, outputs) != (1, 1):
        raise SymwienerError("the system must have one input and one output")


def _in_delays(coefficients: Sequence[float]) -> Expr:
    return Add(*(_number(c) * q**-k for k, c in enumerate(coefficients)))


def _factors(roots: Sequence[complex]) -> Expr:
    """Π (1 − root/q), with each conjugate pair as one real factor."""
    if sum(root.imag > 0 for root in roots) != sum(root.imag < 0 for root in roots):
        raise SymwienerError("its complex poles and zeros must come in conjugate pairs")
    real = ([1, -root.real] for root in roots if not root.imag)
    pairs = ([1, -2 * root.real, abs(root) ** 2] for root in roots if root.imag > 0)
    return Mul(*map(_in_delays, (*real, *pairs)))


def _number(value: float) -> Expr:
    return Integer(int(value)) if float(value).is_integer() else Float(float(value))
