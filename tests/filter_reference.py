"""Filters that share nothing with the package: a dense grid, a Gaussian solve, and particles."""

import numpy as np
from scipy import linalg, signal, special, stats


class Grid:
    """v(t) = c v(t − 1) + w on the midpoints of cells in z, with an edge at each tenth."""

    def __init__(self, sensor, c, var_w, e, m, y, step=0.004, reach=6.0):
        self.z = z = np.arange(-reach, reach, step) + step / 2
        self.f, self.e, self.m, self.c, self.var_w = sensor(z), e, m, c, var_w
        self.priors, self.posteriors, self.log = [], [], []
        prior = stats.norm.pdf(z, m[0], np.sqrt(var_w / (1 - c * c))) * step
        for t, one in enumerate(y):
            if t:
                prior = self.transition(t) @ self.posteriors[-1]
            joint = prior if np.isnan(one) else prior * e.pdf(one - self.f)
            self.priors.append(prior)
            self.posteriors.append(joint / joint.sum())
            self.log.append(np.nan if np.isnan(one) else np.log(joint.sum()))

    def transition(self, t):
        gap = (self.z - self.m[t])[:, None] - self.c * (self.z - self.m[t - 1])
        step = self.z[1] - self.z[0]
        exponent = np.maximum(gap * gap * (-0.5 / self.var_w), -300)
        return np.exp(exponent) * (step / np.sqrt(2 * np.pi * self.var_w))

    def smoothed(self):
        laws = [self.posteriors[-1]]
        for t in range(len(self.m) - 1, 0, -1):
            ratio = laws[0] / (self.priors[t] + 1e-300)
            laws.insert(0, self.posteriors[t - 1] * (ratio @ self.transition(t)))
        return laws

    def moments(self, laws):
        mean = np.array(laws) @ self.z
        return mean, np.sqrt(np.array(laws) @ self.z**2 - mean**2)


def extrapolated_log(*arguments, step=0.02, **settings):
    """Richardson's, since a kink or a jump leaves the midpoint rule an error in step²."""
    coarse, fine = (np.array(Grid(*arguments, h, **settings).log) for h in (step, step / 2))
    return (4 * fine - coarse) / 3


def covariance(numerator, denominator, var, n):
    taps = signal.lfilter(numerator, denominator, np.eye(1, 3000)[0])
    return linalg.toeplitz([var * taps[k:] @ taps[: len(taps) - k] for k in range(n)])


def gaussian_log(cov, errors):
    """log p(each | those before it), which is what a Kalman filter gives."""
    root = linalg.cholesky(cov, lower=True)
    return stats.norm.logpdf(linalg.solve_triangular(root, errors, lower=True)) - np.log(
        root.diagonal()
    )


def particle_log(sensor, v, e, m, y, count, rng):
    """A bootstrap filter. Each noise is (numerator, denominator, var), and its numerator monic."""
    states = []
    for numerator, denominator, var in (v, e):
        white = rng.normal(0, np.sqrt(var), (count, 60))
        order = max(len(numerator), len(denominator)) - 1
        states.append(signal.lfilter(numerator, denominator, white, zi=np.zeros((count, order)))[1])
    (of_v, of_e), log = states, []
    for centre, one in zip(m, y, strict=True):
        white = rng.normal(0, np.sqrt(v[2]), (count, 1))
        noise, of_v = signal.lfilter(v[0], v[1], white, zi=of_v)
        news = one - sensor(centre + noise[:, 0]) - (of_e[:, 0] if of_e.size else 0)
        if of_e.size:
            of_e = signal.lfilter(e[0], e[1], news[:, None], zi=of_e)[1]
        weights = -0.5 * news**2 / e[2] - 0.5 * np.log(2 * np.pi * e[2])
        log.append(special.logsumexp(weights) - np.log(count))
        shares = np.cumsum(special.softmax(weights))
        chosen = shares.searchsorted((np.arange(count) + rng.random()) / count).clip(0, count - 1)
        of_v, of_e = of_v[chosen], of_e[chosen]
    return np.array(log)
