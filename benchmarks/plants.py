"""Fits with poles and unknown noise, which find their own start. The alternatives are given one."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import least_squares, minimize
from scipy.signal import lfilter
from scipy.special import roots_hermitenorm

import symwiener as sw
from benchmarks.timing import Row, best_of, report

NODES, WEIGHTS = roots_hermitenorm(100)
NODES, WEIGHTS = NODES[WEIGHTS > 1e-14], WEIGHTS[WEIGHTS > 1e-14] / WEIGHTS.sum()
SENSORS = {
    "x + x**3/5": lambda z: z + z * z * z / 5,
    "tanh(x)": np.tanh,
    "deadzone(x, 0.3)": lambda z: z - z.clip(-0.3, 0.3),
}
# The sensor, the denominator after its 1, the numerator from q⁻¹, and N.
PLANTS = [
    ("x + x**3/5", [-1.2, 0.6], [0.4, 0.2], 2000),
    ("tanh(x)", [-1.2, 0.6], [0.4, 0.2], 2000),
    ("deadzone(x, 0.3)", [-1.5, 0.7], [0.25, 0.15], 200_000),
]
NOISE = {"sigma_v": 0.2, "sigma_e": 0.1}


class ByHand:
    """The point is the denominator and the numerator, and for the likelihood log σᵥ and log σₑ."""

    def __init__(self, sensor, u, y, truth):
        self.f, self.u, self.y, self.order = SENSORS[sensor], u, y, len(truth) // 2
        self.start = 0.85 * np.array(truth)

    def signal(self, p):
        return lfilter([0, *p[self.order : 2 * self.order]], [1, *p[: self.order]], self.u)

    def oe(self):
        return least_squares(lambda p: (self.f(self.signal(p)) - self.y)[20:], self.start).x

    def terms(self, p):
        """The cost and the score of each sample, by Gauss-Hermite of order 100."""
        m, (sigma_v, sigma_e) = self.signal(p), np.exp(p[-2:])
        sums = np.empty((len(m), 4))
        powers = WEIGHTS[:, None] * NODES[:, None] ** np.arange(3)
        for at in range(0, len(m), 2048):
            part = slice(at, at + 2048)
            square = ((self.y[part, None] - self.f(m[part, None] + sigma_v * NODES)) / sigma_e) ** 2
            likely = np.exp(-square / 2)
            sums[part, :3], sums[part, 3] = likely @ powers, (likely * square) @ WEIGHTS
        density, *moments = sums.T + 1e-300
        first, second, misfit = moments / density
        filtered = [lfilter([1], [1, *p[: self.order]], one) for one in (-m, self.u)]
        slopes = [np.roll(one, k) for one in filtered for k in range(1, self.order + 1)]
        scores = np.vstack([np.array(slopes) * (first / sigma_v), second - 1, misfit - 1])
        return np.log(sigma_e / density)[20:], scores[:, 20:]

    def ml(self):
        def cost(p):
            costs, scores = self.terms(p)
            return costs.sum(), -scores.sum(1)

        start = np.append(self.oe(), np.log([0.15, 0.15]))
        scores = self.terms(start)[1]
        inverse = np.linalg.inv(scores @ scores.T)
        options = {"gtol": 0.04 / np.sqrt(inverse.max()), "hess_inv0": (inverse + inverse.T) / 2}
        return minimize(cost, start, jac=True, method="BFGS", options=options).x[:-2]


def plant_rows(sensor, a, b, n) -> Iterator[Row]:
    truth = {f"{c}{k}": one for c, p in (("a", a), ("b", b)) for k, one in enumerate(p, 1)}
    bottom, top = (" + ".join(f"{c}{k}/q**{k}" for k in range(1, len(a) + 1)) for c in "ab")
    model = sw.Wiener(f"({top})/(1 + {bottom})", sensor)
    u, y = sw.simulate(model, truth | NOISE, input=sw.Gaussian(var=1), n=n, rng=0)
    hand = ByHand(sensor, u, y, [*a, *b])
    for method, alternative in (("ml", "Gauss-Hermite on `minimize`"), ("oe", "`least_squares`")):
        ours, theirs = partial(sw.fit, model, u, y, method=method), getattr(hand, method)
        fit = ours()
        for name, value in zip(truth, theirs(), strict=True):
            assert abs(fit.params[name] - value) < 2 * fit.stderr[name], (sensor, method, name)
        case = f"`{method}`, order {len(a)}, `{sensor}`, N = {n:,}"
        yield Row(case, best_of(ours), alternative, best_of(theirs))


def rows() -> Iterator[Row]:
    with (
        warnings.catch_warnings(action="ignore", category=sw.FitWarning),
        np.errstate(all="ignore"),
    ):
        for plant in PLANTS:
            yield from plant_rows(*plant)


if __name__ == "__main__":
    report(rows())
