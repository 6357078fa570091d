"""Fitting in other coordinates, where the coefficients of slow dynamics are nearly collinear.

The information squares their condition number. With a few poles near one it would lose all its
digits, and take parameters that the data do determine for ones that they cannot.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
import sympy as sp

from symwiener.fitting.coordinates.space import Space
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.problem import Problem

_COLLINEAR, _REDUNDANT = 1e-4, 1e-13  # singular values of gradients of unit length


@dataclass(frozen=True)
class Basis:
    """θ = origin + matrix·φ. In φ the poles have orthogonal gradients, and so have the taps."""

    system: System  # in φ, whose entries keep the names of those of θ
    origin: Array
    matrix: Array

    @classmethod
    def of(cls, problem: Problem, space: Space, point: Array) -> "Basis | None":
        system = problem.system
        if system.dynamics.most_poles < 2 or not system.dynamics.coefficients.is_affine:
            return None
        gradient, matrix = next(problem.blocks(point)).dm, np.eye(system.size)
        origin = np.zeros(system.size)
        for rows in _groups(space):
            lengths = np.sqrt(np.vecdot(gradient[rows], gradient[rows])) + 1e-300
            unit = np.nan_to_num(gradient[rows] / lengths[:, None])
            if np.linalg.eigvalsh(unit.dot(unit.T))[0] > _COLLINEAR**2:
                continue
            axes, values, _ = np.linalg.svd(unit, full_matrices=False)
            if len(values) == len(rows) and values[-1] > _REDUNDANT:
                matrix[np.ix_(rows, rows)] = axes / values / lengths[:, None]
                origin[rows] = point[rows]
        if not origin.any():
            return None
        theta = sp.Matrix(origin) + sp.Matrix(matrix) * sp.Matrix(system.symbols)
        changed = {system.names[row]: theta[row] for row in np.flatnonzero(origin).tolist()}
        return cls(system.subs(changed), origin, matrix)

    def forward(self, phi: Array) -> Array:
        return self.origin + self.matrix.dot(phi)

    def inverse(self, theta: Array) -> Array:
        return np.linalg.solve(self.matrix, theta - self.origin).astype(float)

    def jacobian(self, phi: Array) -> Array:
        return self.matrix


def _groups(space: Space) -> list[list[int]]:
    """For each path, the unbounded parameters of its taps alone, and those of its poles alone."""
    system = space.system
    parts = [part for path in system.dynamics.paths for part in (path.taps, path.feedback)]
    others = [one for path in system.dynamics.paths for one in (path.delay, path.actuator)]
    groups = list(map(system.indices_in, parts))
    held = {*system.static, *system.indices_in([*others, system.model.offset])}
    held.update(index for index, uses in Counter(chain(*groups)).items() if uses > 1)
    if space.bounds is not None:
        held.update(np.flatnonzero(np.isfinite(space.bounds).any(0)).tolist())
    return [free for group in groups if len(free := sorted(set(group) - held)) > 1]
