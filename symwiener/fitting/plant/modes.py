"""The poles of one factor of a denominator, grouped into modes of the first and second order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sympy as sp

from symwiener.fitting.intervals.profile import FAR
from symwiener.fitting.intervals.uncertainty import Z
from symwiener.fitting.plant.delta import jacobian, standard_errors
from symwiener.numeric.arrays import Array
from symwiener.system.dynamics import Coefficients


class Mode(NamedTuple):
    members: list[int]  # among the roots
    is_apart: bool  # from all other roots, so that the delta method holds


class PoleFactor:
    """Its roots are values of q or of s. At any θ they come in the order of the estimate's."""

    def __init__(
        self, symbols: Sequence[sp.Symbol], section: Sequence[sp.Expr], theta: Array, *, in_s: bool
    ) -> None:
        self._falling = Coefficients(symbols, section[::-1] if in_s else section)
        self.theta, self.in_s = theta, in_s
        self.estimate = np.sort_complex(np.roots(self._falling(theta)[0]))[::-1]

    def roots(self, theta: Array) -> np.ndarray:
        coefficients = self._falling(theta)[0]
        left = list(np.roots(coefficients)) if np.isfinite(coefficients).all() else []
        if len(left) != len(self.estimate):
            return np.full(len(self.estimate), np.nan, complex)
        nearest = (left.pop(np.abs(np.subtract(left, one)).argmin()) for one in self.estimate)
        return np.fromiter(nearest, complex)

    def modes(self, cov: Array) -> list[Mode]:
        """Two real poles that the data cannot tell apart are one mode, like a complex pair."""
        roots = self.estimate
        errors = standard_errors(jacobian(self.roots, self.theta, cov), cov)
        # Near a double root, gap/(4·error) is the normal deviate of the discriminant, gap².
        gaps, scales = np.abs(roots[:, None] - roots), 4 * np.minimum.outer(errors, errors)
        is_close, may_pair = gaps <= Z * scales, gaps <= FAR * scales
        has_rate = self.in_s | (roots.real > 0)  # at a negative q, the logarithm has its cut
        left, modes = list(range(len(roots))), []
        while left:
            members = [first := left.pop(0)]
            if roots[first].imag:
                members.append(min(left, key=lambda k: abs(roots[k] - roots[first].conjugate())))
            elif np.isfinite(errors[first]):
                real = (k for k in left if not roots[k].imag and has_rate[k])
                members += [k for k in real if may_pair[first, k]][:1]
            left = [k for k in left if k not in members]
            others = np.delete(is_close[members], members, 1)
            at_cut = len(members) > 1 and is_close[*members] and not has_rate[first]
            modes.append(Mode(members, not (others.any() or at_cut)))
        return modes
