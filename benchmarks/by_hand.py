"""Four methods written by hand for free taps behind one polynomial, with analytic gradients.

Each returns estimates and standard errors, and starts from the scaled BLA.
"""

from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial, hermite_e
from scipy.optimize import least_squares, minimize

SENSOR, VAR_U, VAR_V, VAR_E = "x + x**2/4 + x**3/5", 1.0, 0.15, 0.05
F = Polynomial([0, 1, 1 / 4, 1 / 5])
NODES, WEIGHTS = hermite_e.hermegauss(100)
NODES, WEIGHTS = np.sqrt(VAR_V) * NODES[WEIGHTS > 1e-14], WEIGHTS[WEIGHTS > 1e-14] / WEIGHTS.sum()


def _average(g):
    """E g(m + v), as a polynomial in m."""
    return sum(w * g(Polynomial([v, 1])) for v, w in zip(NODES, WEIGHTS, strict=True))


def _central(order):
    shifted = (F(Polynomial([v, 1])) - MEAN for v in NODES)
    return sum(w * p**order for p, w in zip(shifted, WEIGHTS, strict=True)).trim(1e-11)


MEAN = _average(F)
VARIANCE = _central(2) + VAR_E


def horner(polynomial):
    first, *rest = polynomial.coef[::-1].tolist()

    def value(m):
        total = first
        for coefficient in rest:
            total = total * m + coefficient
        return total

    return value


def with_slope(polynomial):
    return horner(polynomial), horner(polynomial.deriv())


SENSED, EXPECTED, SPREAD = with_slope(F), with_slope(MEAN), with_slope(VARIANCE)


class Taps:
    def __init__(self, u, y, taps):
        self.phi = np.column_stack([u[taps - 1 - k : len(u) - k] for k in range(taps)])
        self.y = y[taps - 1 :]

    @cached_property
    def bla(self):
        return np.linalg.solve(self.phi.T @ self.phi, self.phi.T @ self.y)

    def _squares(self, curve, start, weight=1.0):
        value, slope = curve
        found = least_squares(
            lambda b: weight * (value(self.phi @ b) - self.y),
            start,
            lambda b: (weight * slope(self.phi @ b))[:, None] * self.phi,
            method="lm",
            ftol=1e-3 / len(self.y),
        )
        return found.x, _errors(found.jac.T @ found.jac, found.jac * found.fun[:, None])

    def oe(self):
        return self._squares(SENSED, self.bla / 1.5)

    def pem_unweighted(self):
        return self._squares(EXPECTED, self.bla / 1.5)

    def pem(self):
        first = self.pem_unweighted()[0]
        return self._squares(EXPECTED, first, SPREAD[0](self.phi @ first) ** -0.5)

    def _minimum(self, terms, start):
        """BFGS from the outer product of the scores, on a cost and a score in m for each sample."""

        def cost(b):
            costs, scores = terms(self.phi @ b)
            return costs.sum(), -scores @ self.phi

        scores = terms(self.phi @ start)[1][:, None] * self.phi
        inverse = np.linalg.inv(scores.T @ scores)
        options = {"gtol": 0.04 / np.sqrt(inverse.max()), "hess_inv0": (inverse + inverse.T) / 2}
        found = minimize(cost, start, jac=True, method="BFGS", options=options)
        return found.x, np.sqrt(found.hess_inv.diagonal())

    def ml(self):
        """Gauss-Hermite of order 100, which is far less exact than symwiener's rule."""

        def terms(m):
            sums = np.empty((len(m), 2))
            for at in range(0, len(m), 2048):
                error = self.y[at : at + 2048, None] - SENSED[0](m[at : at + 2048, None] + NODES)
                likely = np.exp(error * error / (-2 * VAR_E))
                sums[at : at + 2048] = likely @ np.column_stack([WEIGHTS, WEIGHTS * NODES / VAR_V])
            density = sums[:, 0] + 1e-300
            return -np.log(density), sums[:, 1] / density

        return self._minimum(terms, self.pem()[0])

    def ii(self):
        """Bussgang's β(b) = gain·b. With as many lags as taps, the weighting has no effect."""

        def gain(b):
            return 1 + 0.6 * (VAR_U * b @ b + VAR_V)

        def slope(b):
            return gain(b) * np.eye(len(b)) + 1.2 * VAR_U * np.outer(b, b)

        found = least_squares(
            lambda b: gain(b) * b - self.bla, self.bla / 1.5, slope, method="lm"
        ).x
        scores = self.phi * (self.y - self.y.mean() - self.phi @ self.bla)[:, None]
        return found, _errors(self.phi.T @ self.phi @ slope(found), scores)


def _errors(bread, scores):
    inverse = np.linalg.inv(bread)
    return np.sqrt((inverse @ (scores.T @ scores) @ inverse.T).diagonal())
