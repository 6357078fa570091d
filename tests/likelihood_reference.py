"""The likelihood integral by brute force in mpmath, sharing nothing with the package."""

import mpmath as mp
import numpy as np
from mpmath.calculus.quadrature import GaussLegendre

ROOT_2, ROOT_3 = 2**0.5, 3**0.5
NODES = GaussLegendre(mp.mp).calc_nodes(3, 130)


def log_unit_density(law, a):
    if law == "gaussian":
        return -a * a / 2 - np.log(2 * np.pi) / 2
    if law == "laplace":
        return -abs(a) * ROOT_2 - np.log(ROOT_2)
    return np.where(abs(a) <= ROOT_3, -np.log(2 * ROOT_3), -np.inf)[()]


def crossings(f, z, level):
    """Every change of sign of f - level on the grid z, by bisection."""
    is_above = f(z) > level[:, None]
    row, cell = np.nonzero(is_above[:, 1:] != is_above[:, :-1])
    lo, hi = z[cell], z[cell + 1]
    for _ in range(70):
        middle = (lo + hi) / 2
        is_left = (f(middle) > level[row]) == is_above[row, cell]
        lo, hi = np.where(is_left, middle, lo), np.where(is_left, hi, middle)
    return lo


def reference(f, m, y, var_v, var_e, *, kinks=(), v="gaussian", e="gaussian", exact_f=None):
    """log p(y | m). `f` takes arrays of long doubles, and `exact_f` (or `f`) takes mpmath's."""
    std_v, std_e = np.sqrt(np.longdouble([var_v, var_e]))

    def log_integrand(z, sensor=f):
        a, r = (z - m) / float(std_v), (y - sensor(z)) / float(std_e)
        return log_unit_density(v, a) + log_unit_density(e, r)

    z = np.union1d(m + std_v * np.sinh(np.linspace(-8, 8, 4001)), kinks)
    ends = np.array([-ROOT_3, 0, ROOT_3])
    must_cut = np.r_[kinks, m + std_v * ends, crossings(f, z, y + std_e * ends)]
    z = np.unique(np.r_[z, must_cut, crossings(f, z, y + std_e * np.arange(-29.5, 30))])

    def inside(z):
        return log_integrand(z[:-1] + np.diff(z) * np.array([[1e-3], [0.5], [0.999]]))

    for _ in range(14):  # halve every cell that may matter until the integrand is tame on it
        values = inside(z)
        top, change = values.max(axis=0), np.ptp(np.maximum(values, -1e300), axis=0)
        is_rough = (top + np.minimum(change, 1e3) > top.max() - 60) & (change > 2)
        z = np.union1d(z, (z[:-1] + np.diff(z) / 2)[is_rough])
    log_mass = inside(z).max(axis=0) + np.log(np.diff(z))
    if log_mass.max() == -np.inf:
        return -np.inf
    (cells,) = np.nonzero(log_mass > log_mass.max() - 36)

    heights, intervals = inside(z)[1], []
    for cell in cells:  # join tame neighbours, since mpmath is slow
        first = intervals[-1][0] if intervals and intervals[-1][1] == cell else None
        is_tame = first is not None and cell - first < 25 and np.ptp(heights[first : cell + 1]) < 3
        if is_tame and z[cell] not in must_cut:
            intervals[-1][1] = cell + 1
        else:
            intervals.append([cell, cell + 1])
    with mp.workdps(35):
        total = 0
        for ends in intervals:
            lo, hi = (mp.mpf(float(end)) + float(end - float(end)) for end in z[ends])
            total += (hi - lo) * mp.fsum(
                weight * mp.exp(log_integrand((lo + hi + node * (hi - lo)) / 2, exact_f or f))
                for node, weight in NODES
            )
        return float(mp.log(total / 2 / float(std_v) / float(std_e)))
