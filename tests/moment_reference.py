"""The moments of f(m + v) by plain Gauss-Legendre panels in mpmath, given the kinks."""

from itertools import pairwise

import mpmath as mp
from mpmath.calculus.quadrature import GaussLegendre

DIGITS = 60
with mp.workdps(DIGITS):
    RULE = GaussLegendre(mp.mp).calc_nodes(4, mp.mp.prec)


def nodes(law, kinks, reach):
    """Points and weights of the law at unit variance."""
    if law == "binary":
        return [(mp.mpf(-1), mp.mpf(0.5)), (mp.mpf(1), mp.mpf(0.5))]
    edge, width, density = {
        "gaussian": (reach, 2, lambda w: mp.exp(-w * w / 2)),
        "uniform": (mp.sqrt(3), 2, lambda w: 1),
        "laplace": (6 * reach, 3, lambda w: mp.exp(-mp.sqrt(2) * abs(w))),
    }[law]
    cuts = {*range(0, int(edge), width), *range(0, -int(edge), -width), *kinks}
    cuts = [-mp.mpf(edge), *sorted(mp.mpf(c) for c in cuts if abs(c) < edge), mp.mpf(edge)]
    panels = [((a + b) / 2, (b - a) / 2) for a, b in pairwise(cuts)]
    points = [(mid + half * t, half * weight) for mid, half in panels for t, weight in RULE]
    weights = [weight * density(w) for w, weight in points]
    total = mp.fsum(weights)
    return [(w, weight / total) for (w, _), weight in zip(points, weights, strict=True)]


def moments(f, m, std, kinks=(), law="gaussian", reach=16):
    """The mean and the central moments 2, 3 and 4, and the FIM if v is Gaussian and e is zero."""
    with mp.workdps(DIGITS):
        m, std = mp.mpf(m), mp.mpf(std)
        points, weights = zip(*nodes(law, [(k - m) / std for k in kinks], reach), strict=True)
        centre = f(m)
        values = [f(m + std * w) - centre for w in points]
        shift = mp.fdot(values, weights)
        errors = [value - shift for value in values]
        squares = [error * error for error in errors]
        once, twice = ([a * b for a, b in zip(v, weights, strict=True)] for v in (errors, squares))
        variance = mp.fsum(twice)
        # Stein's identity: d/dm E g = E[g w]/std.
        mean_slope, variance_slope = mp.fdot(once, points) / std, mp.fdot(twice, points) / std
        found = {
            "mean": centre + shift,
            "variance": variance,
            "third_moment": mp.fdot(twice, errors),
            "fourth_moment": mp.fdot(twice, squares),
        }
        if law == "gaussian" and variance:
            found["fim"] = mean_slope**2 / variance + variance_slope**2 / (2 * variance**2)
        return {name: float(value) for name, value in found.items()}
