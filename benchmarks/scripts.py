"""The job of each verb as a script written for one model: `python -m benchmarks.scripts JOB ...`.

A job imports only what it needs, checks nothing, and prints what `commands` compares. Unless it
says otherwise, the dynamics are θ + q⁻¹ and the sensor x + x³/5: mild enough for Gauss-Hermite.
"""

import sys

THETA, VAR_U, VAR_V, VAR_E = 0.5, 1 / 3, 0.2, 0.1


def simulate(n, path):
    _save(path, "u,y", _record(int(n), 0))


def fit(path):
    import numpy as np

    print(*_maximum_likelihood(*np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)))


def lags(path):
    """A lag in s for each input, from columns t, y and the inputs. It prints the first gain."""
    import numpy as np

    from benchmarks.stepping import fit_lags

    t, y, *inputs = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    print(fit_lags(inputs, y, t, [1.0, 3.0] * len(inputs) + [0.0])[0])


def search(path):
    import numpy as np

    from benchmarks import order_grid

    order_grid.search(*np.loadtxt(path, delimiter=",", skiprows=1, unpack=True))


def forecast(path, target, horizon=5, pole=0.8):
    """Under a pole in v: a filter and a smoother on a grid of v, with a band of ± 1.96 σ."""
    import numpy as np

    u, y = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    v = np.linspace(-3.5, 3.5, 141)
    step = np.exp((v - pole * v[:, None]) ** 2 / (-2 * VAR_V * (1 - pole**2)))
    step /= step.sum(1, keepdims=True)
    z = np.convolve(u, [THETA, 1])[: len(u), None] + v
    likely = np.exp((y[:, None] - (f := _sensor(z))) ** 2 / (-2 * VAR_E)) + 1e-300
    prior = np.exp(v * v / (-2 * VAR_V))
    filtered, later = np.empty_like(z), np.ones_like(z)
    ahead = np.tile(prior / prior.sum(), (len(u), 1))
    for k, row in enumerate(likely):
        filtered[k] = prior * row / (prior @ row)
        prior = filtered[k] @ step
    for k in range(len(u) - 1, 0, -1):
        later[k - 1] = step @ (likely[k] * later[k]) / (likely[k] @ later[k])
    ahead[horizon:] = filtered[:-horizon] @ np.linalg.matrix_power(step, horizon)
    smoothed = filtered * later / np.vecdot(filtered, later)[:, None]
    mean, hidden = np.vecdot(ahead, f), np.vecdot(smoothed, z)
    half = 1.96 * np.sqrt(np.vecdot(ahead, f * f) - mean**2 + VAR_E)
    spread = np.sqrt(np.vecdot(smoothed, (z - hidden[:, None]) ** 2))
    columns = u, y, mean, mean - half, mean + half, hidden, spread
    _save(target, "u,y,mean,lower,upper,z,z_std", columns)


def predict(path, target):
    """The band is the mean ± 1.96 standard deviations, where symwiener's has exact quantiles."""
    import numpy as np

    u, y = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    m = np.convolve(u, [THETA, 1])[: len(u)]
    mean, slope = _sensor(m) + 0.6 * VAR_V * m, 1 + 0.6 * (m * m + VAR_V)
    half = 1.96 * np.sqrt(VAR_V * (slope**2 + VAR_V * (0.72 * m * m + 0.24 * VAR_V)) + VAR_E)
    _save(target, "u,y,mean,lower,upper", (u, y, mean, mean - half, mean + half))


def montecarlo(runs):
    import numpy as np

    estimates = [_maximum_likelihood(*_record(1000, seed))[0] for seed in range(int(runs))]
    print(np.mean(estimates), np.std(estimates))


def _sensor(z):
    return z * (1 + 0.2 * z * z)


def _record(n, seed):
    import numpy as np

    rng = np.random.default_rng(seed)
    u = rng.normal(0, VAR_U**0.5, n + 1)
    z = THETA * u[1:] + u[:-1] + rng.normal(0, VAR_V**0.5, n)
    return u[1:], _sensor(z) + rng.normal(0, VAR_E**0.5, n)


def _save(path, names, columns):
    import numpy as np

    np.savetxt(path, np.column_stack(columns), "%.17g", ",", header=names, comments="")


def _maximum_likelihood(u, y):
    """θ and its standard error, by Gauss-Hermite of order 100 with an analytic gradient."""
    import numpy as np
    from scipy.optimize import minimize
    from scipy.special import roots_hermitenorm

    nodes, weights = roots_hermitenorm(100)
    nodes, weights = VAR_V**0.5 * nodes[weights > 1e-14], weights[weights > 1e-14]
    both, now, past, y = np.column_stack([weights, weights * nodes / VAR_V]), u[1:], u[:-1], y[1:]

    def cost(theta):
        m, sums = theta * now + past, np.empty((len(y), 2))
        for at in range(0, len(y), 2048):
            error = y[at : at + 2048, None] - _sensor(m[at : at + 2048, None] + nodes)
            sums[at : at + 2048] = np.exp(error * error / (-2 * VAR_E)) @ both
        density = sums[:, 0] + 1e-300
        return -np.log(density).sum(), -now @ (sums[:, 1] / density)

    options = {"gtol": 0.04 * len(y) ** 0.5, "hess_inv0": np.eye(1) / len(y)}
    found = minimize(cost, [now @ y / (past @ y)], jac=True, method="BFGS", options=options)
    return found.x[0], found.hess_inv[0, 0] ** 0.5


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
