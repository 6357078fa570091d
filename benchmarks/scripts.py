"""The job of each verb as a script written for one model: `python -m benchmarks.scripts JOB ...`.

A job imports only what it needs, checks nothing, and prints what `commands` compares. The dynamics
are θ + q⁻¹. The sensor is x + x³/5 unless a job names another: mild enough for Gauss-Hermite.
"""

import sys

THETA, VAR_U, VAR_V, VAR_E = 0.5, 1 / 3, 0.2, 0.1


def derive():
    """The forms that `derive` shows for x³, with the BLA under both inputs."""
    import sympy as sp

    m, v, e, u0, u1, theta, s_u, s_v, s_e = sp.symbols("m v e u0 u1 theta sigma_u sigma_v sigma_e")

    def gaussian(s):
        return lambda n: sp.factorial2(n - 1) * s**n

    def average(expr, laws):
        terms = sp.Poly(expr, *laws).terms()
        even = [(powers, c) for powers, c in terms if not any(n % 2 for n in powers)]
        return sp.Add(*(c * sp.Mul(*map(lambda f, n: f(n), laws.values(), p)) for p, c in even))

    noises, y = {v: gaussian(s_v), e: gaussian(s_e)}, (m + v) ** 3 + e
    mean = average(y, noises)
    c, third, fourth = (average((y - mean) ** k, noises) for k in (2, 3, 4))
    on_mean, on_variance = mean.diff(m) ** 2 / c, c.diff(m) ** 2 / (2 * c**2)
    fim, kappa = on_mean + on_variance, (fourth - c**2) / (2 * c**2)
    no_skew = (on_mean + kappa * on_variance) / fim
    gamma = no_skew + mean.diff(m) * c.diff(m) * third / c**3 / fim
    predictor = mean.subs(m, theta * u0 + u1)
    print(mean, c, third, fourth, fim, kappa, gamma, no_skew, predictor, sep="\n")
    for law in (gaussian(s_u), lambda n: (3 * s_u**2) ** (n // 2) / (n + 1)):
        print([average(predictor * u / s_u**2, {u0: law, u1: law}) for u in (u0, u1)])


def simulate(n, path):
    _save(path, "u,y", _record(int(n), 0))


def fit(path):
    import numpy as np

    print(*_maximum_likelihood(*np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)))


def search(path):
    """Output error for up to three poles and a polynomial of degree up to five, chosen by BIC."""
    import numpy as np
    from scipy.optimize import least_squares
    from scipy.signal import lfilter

    u, y = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)

    def errors(p, poles, degree):
        m = lfilter(p[poles:], [1, *p[:poles]], u)
        powers = np.vander(np.nan_to_num(m).clip(-1e3, 1e3), degree + 1)
        return powers @ np.linalg.lstsq(powers, y)[0] - y

    def bic(poles, zeros, degree):
        start = [*[0.0] * poles, *(y[k:] @ u[: len(u) - k] / (u @ u) for k in range(zeros + 1))]
        cost = least_squares(errors, start, args=(poles, degree), method="lm").cost
        return len(y) * np.log(cost) + (poles + zeros + degree + 1) * np.log(len(y))

    structures = [(p, z, degree) for p in range(4) for z in range(4) for degree in (1, 3, 5)]
    print(*min(structures, key=lambda structure: bic(*structure)))


def predict(path, target):
    """The band is the mean ± 1.96 standard deviations, where symwiener's has exact quantiles."""
    import numpy as np

    u, y = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    m = np.convolve(u, [THETA, 1])[: len(u)]
    mean, slope = _sensor(m) + 0.6 * VAR_V * m, 1 + 0.6 * (m * m + VAR_V)
    half = 1.96 * np.sqrt(VAR_V * (slope**2 + VAR_V * (0.72 * m * m + 0.24 * VAR_V)) + VAR_E)
    _save(target, "u,y,mean,lower,upper", (u, y, mean, mean - half, mean + half))


def accuracy():
    """The Cramér-Rao bound for 1000 samples, by sums over grids of m, z and y."""
    import numpy as np

    z, w = np.linspace(-4, 4, 201), np.linspace(-4.5, 4.5, 31)
    y = np.sinh(np.linspace(-3.6, 3.6, 201))
    v = z[:, None] - np.sqrt(VAR_U * (1 + THETA**2)) * w
    kernel = np.exp((y[:, None] - _sensor(z)) ** 2 / (-2 * VAR_E))
    prior = np.exp(v * v / (-2 * VAR_V))
    density, slope = kernel @ prior + 1e-300, kernel @ (prior * v / VAR_V)
    information = np.gradient(y) @ (slope**2 / density) / (np.gradient(y) @ density)
    u_squared = VAR_U * (1 + (THETA * w) ** 2) / (1 + THETA**2)
    print((1000 * np.average(u_squared * information, weights=np.exp(-w * w / 2))) ** -0.5)


def montecarlo(runs):
    import numpy as np

    estimates = [_maximum_likelihood(*_record(1000, seed))[0] for seed in range(int(runs))]
    print(np.mean(estimates), np.std(estimates))


def design():
    """The gain a in sin(a x) that is best for `pem`."""
    import numpy as np
    from scipy.optimize import brute
    from scipy.special import roots_hermitenorm

    (w, w_weights), (v, v_weights) = roots_hermitenorm(200), roots_hermitenorm(32)
    z = np.sqrt(VAR_U * (1 + THETA**2)) * w[:, None] + np.sqrt(VAR_V) * v
    v_weights /= v_weights.sum()

    def cost(a):
        f = np.sin(a * z)
        variance = f**2 @ v_weights - (f @ v_weights) ** 2 + VAR_E
        return -(w_weights * (1 + (THETA * w) ** 2)) @ ((f @ (v_weights * v)) ** 2 / variance)

    print(brute(cost, [(0.5, 8)], Ns=33)[0])


def reproduce(runs):
    """The 2015 study alone. symwiener also predicts each spread, and does the 2018 example."""
    from benchmarks.baselines import ByHand, bla_2015

    for law in ("gaussian", "uniform"):
        for seed in range(int(runs)):
            u, y = _record(1000, seed, law, lambda z: z * z * z)
            hand, binding = ByHand(u, y), bla_2015(law)
            print(_maximum_likelihood(u, y, hand.sensor), hand.pem(), hand.ii(binding))
            print(hand.ii(binding, lags=1), hand.ii(binding, weighted=False))


def _sensor(z):
    return z * (1 + 0.2 * z * z)


def _record(n, seed, law="gaussian", sensor=_sensor):
    import numpy as np

    rng = np.random.default_rng(seed)
    u = rng.normal(0, VAR_U**0.5, n + 1) if law == "gaussian" else rng.uniform(-1, 1, n + 1)
    z = THETA * u[1:] + u[:-1] + rng.normal(0, VAR_V**0.5, n)
    return u[1:], sensor(z) + rng.normal(0, VAR_E**0.5, n)


def _save(path, names, columns):
    import numpy as np

    np.savetxt(path, np.column_stack(columns), "%.17g", ",", header=names, comments="")


def _maximum_likelihood(u, y, sensor=_sensor):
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
            error = y[at : at + 2048, None] - sensor(m[at : at + 2048, None] + nodes)
            sums[at : at + 2048] = np.exp(error * error / (-2 * VAR_E)) @ both
        density = sums[:, 0] + 1e-300
        return -np.log(density).sum(), -now @ (sums[:, 1] / density)

    options = {"gtol": 0.04 * len(y) ** 0.5, "hess_inv0": np.eye(1) / len(y)}
    found = minimize(cost, [now @ y / (past @ y)], jac=True, method="BFGS", options=options)
    return found.x[0], found.hess_inv[0, 0] ** 0.5


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
