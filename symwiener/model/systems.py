"""Dynamics from a python-control or scipy.signal system, without importing either."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from sympy import Add, Expr, Float, Integer, Mul

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.symbols import q, s


def from_system(system: Any) -> Expr:
    """G(q) or G(s) of a system with one input and one output.

    Poles that it holds as roots or eigenvalues stay in factors, for their product would lose them.
    """
    is_control = hasattr(system, "ninputs")  # python-control, which the caller has then imported
    _check_single(
        *((system.ninputs, system.noutputs) if is_control else (system.inputs, system.outputs))
    )
    is_discrete = system.dt or (is_control and system.dt is None)  # which leaves the time base open
    write = _in_delays if is_discrete else _in_s
    if hasattr(system, "A"):
        numerator, poles = _from_state_space(system.A, system.B, system.C, system.D)
        return write(numerator) / _factors(poles, write)
    if hasattr(system, "gain"):
        excess = len(system.zeros) - len(system.poles)
        ratio = _number(system.gain) * _factors(system.zeros, write) / _factors(system.poles, write)
    else:
        transfer = sys.modules["control"].tf(system) if is_control else system
        numerator, denominator = (
            one[0][0] if is_control else one for one in (transfer.num, transfer.den)
        )
        limits.TAPS.check(len(denominator))
        excess, ratio = len(numerator) - len(denominator), write(numerator) / write(denominator)
    return q**excess * ratio if is_discrete else ratio


def _from_state_space(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any]:
    """The numerator is the denominator times the Markov parameters, which cancels few digits."""
    np = sys.modules["numpy"]  # which the system's own library has imported
    limits.TAPS.check(len(a))
    poles = np.linalg.eigvals(a)
    taps = [d.item(), *((c @ np.linalg.matrix_power(a, k) @ b).item() for k in range(len(a)))]
    return np.convolve(np.poly(poles).real, taps)[: len(taps)], poles


def _check_single(inputs: int, outputs: int) -> None:
    if (inputs, outputs) != (1, 1):
        raise SymwienerError("the system must have one input and one output")


def _in_delays(coefficients: Sequence[float]) -> Expr:
    return Add(*(_number(c) * q**-k for k, c in enumerate(coefficients)))


def _in_s(coefficients: Sequence[float]) -> Expr:
    return Add(*(_number(c) * s**k for k, c in enumerate(reversed(coefficients))))


def _factors(roots: Sequence[complex], write: Callable[[Sequence[float]], Expr]) -> Expr:
    """Π (1 − root/q) or Π (s − root), with each conjugate pair as one real factor."""
    if sum(root.imag > 0 for root in roots) != sum(root.imag < 0 for root in roots):
        raise SymwienerError("its complex poles and zeros must come in conjugate pairs")
    real = ([1, -root.real] for root in roots if not root.imag)
    pairs = ([1, -2 * root.real, abs(root) ** 2] for root in roots if root.imag > 0)
    return Mul(*map(write, (*real, *pairs)))


def _number(value: float) -> Expr:
    return Integer(int(value)) if float(value).is_integer() else Float(float(value))
