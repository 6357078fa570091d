"""What a careful user would write by hand: the 2015 example, with known noise.

A hand-written fit needs a start, and gets the one that its author would think of: the scaled BLA.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares, minimize
from scipy.special import roots_hermite

HERMITE_NODES, HERMITE_WEIGHTS = roots_hermite(1000)


@dataclass(frozen=True)
class ByHand:
    """f = x³ behind θ + q⁻¹, as in the 2015 paper."""

    u: np.ndarray
    y: np.ndarray
    var_v: float = 0.2
    var_e: float = 0.1
    taps = 2

    @cached_property
    def regressors(self):
        n = len(self.u)
        return np.column_stack([self.u[self.taps - 1 - k : n - k] for k in range(self.taps)])

    @cached_property
    def outputs(self):
        return self.y[self.taps - 1 :]

    def signal(self, theta):
        return theta[0] * self.regressors[:, 0] + self.regressors[:, 1]

    def sensor(self, z):
        return z * z * z

    def mean(self, m):
        return m * (m * m + 3 * self.var_v)

    def variance(self, m):
        s, m2 = self.var_v, m * m
        return (9 * s * m2 + 36 * s**2) * m2 + 15 * s**3 + self.var_e

    def bla(self):
        return np.linalg.lstsq(self.regressors, self.outputs)[0]

    def start(self):
        beta = self.bla()
        return beta[:1] / beta[1]

    def pem(self):
        """Method 2: an unweighted fit, then a weighted one. Estimates and standard errors."""

        def errors(theta):
            return self.outputs - self.mean(self.signal(theta))

        first = least_squares(errors, self.start()).x
        weight = self.variance(self.signal(first)) ** -0.5
        found = least_squares(lambda theta: weight * errors(theta), first)
        return found.x, np.sqrt(np.linalg.inv(found.jac.T @ found.jac).diagonal())

    def ml(self):
        """Method 1: Gauss-Hermite of order 1000, less the nodes whose weights underflow."""
        kept = HERMITE_WEIGHTS > 0
        noise, weights = np.sqrt(2 * self.var_v) * HERMITE_NODES[kept], HERMITE_WEIGHTS[kept]

        def cost(theta):
            error = self.outputs[:, None] - self.sensor(self.signal(theta)[:, None] + noise)
            return -np.log(np.exp(error * error / (-2 * self.var_e)) @ weights + 1e-300).sum()

        found = minimize(cost, self.pem()[0], method="BFGS", options={"gtol": 0.1})
        return found.x, np.sqrt(found.hess_inv.diagonal())

    def ii(self, binding, *, lags=2, weighted=True):
        """Methods 3 to 5, given β(θ) from equation (16) or (17)."""
        regressors = self.regressors[:, :lags]
        beta = np.linalg.lstsq(regressors, self.outputs)[0]
        scores = regressors * (self.outputs - regressors @ beta)[:, None]
        inverse = np.linalg.inv(regressors.T @ regressors)
        cov = inverse @ scores.T @ scores @ inverse
        root = np.linalg.cholesky(np.linalg.inv(cov)).T if weighted else np.eye(lags)
        found = least_squares(lambda p: root @ (binding(p[0])[:lags] - beta), self.start())
        gain = np.linalg.pinv(found.jac) @ root
        return found.x, np.sqrt((gain @ cov @ gain.T).diagonal())


def bla_2015(law_name, var_u=1 / 3, var_v=0.2):
    """β(θ): equation (16) or (17)."""
    excess = {"gaussian": 0, "uniform": -1.2}[law_name] * var_u

    def binding(theta):
        gain = 3 * (var_u * (theta**2 + 1) + var_v)
        return np.array([gain * theta + excess * theta**3, gain + excess])

    return binding
