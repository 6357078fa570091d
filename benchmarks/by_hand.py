"""Every method written by hand for free taps behind one polynomial, with analytic gradients.

Each returns estimates and standard errors, and starts from the scaled BLA.
"""

from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial, hermite_e
from scipy.optimize import least_squares, minimize, root
from statsmodels.sandbox.regression.gmm import GMM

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
VARIANCE, THIRD = _central(2) + VAR_E, _central(3)
FOURTH = _central(4) + 6 * _central(2) * VAR_E + 3 * VAR_E**2
FIRST_ORDER = F, VAR_E + VAR_V * F.deriv() ** 2
SECOND_ORDER = MEAN, FIRST_ORDER[1] + VAR_V**2 / 2 * F.deriv(2) ** 2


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
SKEW, TAIL = horner(THIRD), horner(FOURTH)
GAUSSIAN = {
    "qml": (EXPECTED, SPREAD),
    "qml-taylor1": tuple(map(with_slope, FIRST_ORDER)),
    "qml-taylor2": tuple(map(with_slope, SECOND_ORDER)),
}


class Taps:
    def __init__(self, u, y, taps):
        self.phi = np.column_stack([u[taps - 1 - k : len(u) - k] for k in range(taps)])
        self.y = y[taps - 1 :]

    def fit(self, method):
        if method in GAUSSIAN:
            return self.qml(*GAUSSIAN[method])
        return getattr(self, method.replace("-", "_"))()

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

    def qml(self, mean, variance):
        def terms(m):
            error, c = self.y - mean[0](m), variance[0](m)
            ratio = error * error / c
            return (ratio + np.log(c)) / 2, (
                mean[1](m) * error + variance[1](m) * (ratio - 1) / 2
            ) / c

        return self._minimum(terms, self.pem_unweighted()[0])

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

    def qef(self):
        def terms(b):
            m = self.phi @ b
            error, c, third = self.y - EXPECTED[0](m), SPREAD[0](m), SKEW(m)
            d_mean, d_c = EXPECTED[1](m), SPREAD[1](m)
            on_square = (d_c - third * d_mean / c) / (TAIL(m) - c * c - third * third / c)
            on_error = (d_mean - third * on_square) / c
            information = self.phi.T @ ((on_error * d_mean + on_square * d_c)[:, None] * self.phi)
            return (on_error * error + on_square * (error * error - c)) @ self.phi, -information

        found = root(terms, self.pem_unweighted()[0], jac=True, tol=1e-4).x
        return found, np.sqrt(np.linalg.inv(-terms(found)[1]).diagonal())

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

    ii_unweighted = ii_zero = ii

    def ii_conditional(self):
        return self._gmm(EXPECTED[0], self.phi)

    def ii_simulated(self):
        noise = np.sqrt(VAR_V) * np.random.default_rng(0).standard_normal((10, len(self.y)))
        return self._gmm(lambda m: SENSED[0](m + noise).mean(0), self.phi)

    def ii_oe(self):
        return self._gmm(EXPECTED[0], SENSED[1](self.phi @ self.oe()[0])[:, None] * self.phi)

    def _gmm(self, mean, instruments):
        class Moments(GMM):
            def momcond(self, b):
                return self.instrument * (self.endog - mean(self.exog @ b))[:, None]

            def score(self, b, weights):
                # Its own gradient has the wrong shape when there is one parameter.
                return np.ravel(super().score(b, weights))

        size = self.phi.shape[1]
        model = Moments(self.y, self.phi, instruments, k_moms=size, k_params=size)
        found = model.fit(self.bla / 1.5, maxiter=1, optim_args={"disp": 0})
        return found.params, found.bse


def _errors(bread, scores):
    inverse = np.linalg.inv(bread)
    return np.sqrt((inverse @ (scores.T @ scores) @ inverse.T).diagonal())
