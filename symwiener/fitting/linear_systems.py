"""Fitted dynamics as the systems of `scipy.signal` and python-control."""

import math
from typing import Any

import numpy as np

from symwiener.extras import require
from symwiener.numeric.arrays import Array
from symwiener.system.dynamics.discrete import DiscretePath


def to_scipy(dynamics: DiscretePath, theta: Array, dt: float | bool) -> Any:
    from scipy.signal import dlti

    if not _expands(dynamics, theta):
        return dlti(*_cascade(dynamics, theta), dt=dt)
    numerator, denominator = _polynomials(dynamics, theta)
    system = dlti([1.0], denominator, dt=dt)
    system.num = numerator  # the constructor would drop leading taps under 1e-14
    return system


def to_control(dynamics: DiscretePath, theta: Array, dt: float | bool) -> Any:
    control = require("control", extra="control")
    if not _expands(dynamics, theta):
        return control.ss(*_cascade(dynamics, theta), dt)
    return control.tf(*_polynomials(dynamics, theta), dt)


def _expands(dynamics: DiscretePath, theta: Array) -> bool:
    """Whether the product of the sections keeps eight digits of their static gain."""
    sections = dynamics.sections(theta)
    return len(sections) < 2 or math.prod(abs(a.sum()) / np.abs(a).sum() for a in sections) > 1e-8


def _polynomials(dynamics: DiscretePath, theta: Array) -> tuple[Array, Array]:
    """In falling powers of q."""
    parts = dynamics.numerator(theta), dynamics.denominator(theta)
    numerator, denominator = (np.pad(p, (0, max(map(len, parts)) - len(p))) for p in parts)
    return np.trim_zeros(numerator, "f"), denominator


def _cascade(dynamics: DiscretePath, theta: Array) -> tuple[Array, Array, Array, Array]:
    """A, B, C and D, whose state is the past of u and of the output of each section."""
    size, numerator = dynamics.memory + dynamics.order, dynamics.numerator(theta)
    update = np.eye(size, size + 1, -1)  # of the state, from itself and u
    signal = np.concatenate((numerator[1:], np.zeros(dynamics.order), numerator[:1]))
    update[: min(first := dynamics.memory, 1)] = np.eye(1, size + 1, size)
    for section in dynamics.sections(theta):
        signal[first : first + len(section) - 1] -= section[1:]
        update[first], first = signal, first + len(section) - 1
    return update[:, :-1], update[:, -1:], signal[None, :-1], signal[None, -1:]
