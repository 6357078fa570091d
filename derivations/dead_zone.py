# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "deadzone(x, a)")
# Input: sw.Gaussian(var="sigma_u**2")
# Input: sw.Uniform(var="sigma_u**2")
# bla_cov_gaussian is left out: it has no closed form here, but lambdify gives its values.
# bla_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_gain_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_jacobian_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_cov_uniform is left out: it has no closed form here, but lambdify gives its values.

import functools
import inspect

import numpy as np
from scipy import special

_SYMBOLS = {"a", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
_RENAMED = {}


def _form(function):
    """Let a form take any symbol of the model, as floats or arrays that broadcast together."""
    own = inspect.signature(function).parameters

    @functools.wraps(function)
    def evaluate(**given):
        values = {_RENAMED.get(name, name): np.asarray(given[name], float) for name in given}
        shape = np.broadcast_shapes(*(value.shape for value in values.values()))
        for name in _SYMBOLS - own.keys():
            values.pop(name, None)
        with np.errstate(all="ignore"):  # a branch that is not taken may divide by zero
            result = function(**values)
        if not isinstance(result, list):
            return np.full(shape, result)[()]
        entries = np.array([[np.full(shape, entry) for entry in row] for row in result])
        return np.moveaxis(entries, (0, 1), (-2, -1))

    return evaluate


_NODES = np.array([1.00000000000000000, 0.99518472667219693, 0.98078528040323043,
        0.95694033573220882, 0.92387953251128674, 0.88192126434835505, 0.83146961230254524,
        0.77301045336273699, 0.70710678118654757, 0.63439328416364549, 0.55557023301960229,
        0.47139673682599781, 0.38268343236508984, 0.29028467725446233, 0.19509032201612833,
        0.09801714032956077, 0.00000000000000006])
_WEIGHTS = np.array([0.00097751710654937, 0.00939319796295501, 0.01923424513268115,
        0.02845791667723369, 0.03759434191404720, 0.04626276283775175, 0.05455501630398031,
        0.06227210954529400, 0.06942757563043545, 0.07588380044138847, 0.08163481765493852,
        0.08657753844182743, 0.09070611286772100, 0.09394324443876874, 0.09629232594548817,
        0.09769818820805559, 0.04908928889088415])
_CHECKS = np.array([-0.00294405152090161, 0.00939319796295501, -0.01813445770452445,
        0.02845791667723369, -0.03788798962910463, 0.04626276283775175,
        -0.05435053627791062, 0.06227210954529400, -0.06952889273779764,
        0.07588380044138847, -0.08153784662676478, 0.08657753844182743,
        -0.09076767136877235, 0.09394324443876874, -0.09622153866743746,
        0.09769818820805559, -0.04911577402006111])


def _measure(f, p, row, start, end):
    """Clenshaw-Curtis on 33 points: the integrals of f and |f|, and the gap to the rule on 17."""
    middle, half = (start + end)[:, None] / 2, abs(end - start)[:, None] / 2
    w = middle + half * np.array([[-_NODES], [_NODES]])
    y = np.full(w.shape, half * f(w, *(each[row, None] for each in p)))
    y[~np.isfinite(y) & ((_NODES == 1) | (half < 1e-09))] = 0  # f may be singular at an end
    return y.sum(0) @ _WEIGHTS, abs(y).sum(0) @ _WEIGHTS, abs(y.sum(0) @ _CHECKS)


def _integrate(f, *arguments):
    """The integral of f(w, *p) from lower to upper. f holds a density of unit scale about zero."""
    arrays = np.array(np.broadcast_arrays(*arguments))
    chunks = np.array_split(arrays.reshape(len(arrays), -1), arrays[0].size // 200 + 1, axis=1)
    return np.concatenate([_integrate_rows(f, *chunk) for chunk in chunks]).reshape(arrays[0].shape)


def _integrate_rows(f, lower, upper, *p):
    """Panels advance from the centre until f has died away, and rough ones are halved."""
    total, size, count = np.zeros((3, len(lower)))
    row, limit = np.tile(np.arange(len(lower)), 2), np.r_[lower, upper]
    start = np.tile(np.clip(0, lower, upper), 2)
    end = np.clip(limit, start - 10.0, start + 10.0)
    while len(row):
        value, part, error = _measure(f, p, row, start, end)
        scale = (size + np.bincount(row, part, len(size)))[row]
        count += np.bincount(row, minlength=len(count))
        rough = (error > 1e-13 * scale) & (count[row] < 2 * 600)
        alive = (part > 1e-17 * scale) & (end != limit) & (count[row] < 2 * 600)
        np.add.at(total, row[~rough], value[~rough])
        np.add.at(size, row[~rough], part[~rough])
        middle, further = (start + end) / 2, np.clip(limit, end - 10.0, end + 10.0)
        kept, row = np.r_[rough, rough, alive], np.tile(row, 3)
        panels = np.r_[start, middle, end], np.r_[middle, end, further], np.r_[middle, end, limit]
        row, start, end, limit = (each[kept] for each in (row, *panels))
    return total


def _refine(f, value, size, *p):
    """A formula's value, or f(*p) where its terms, which add up to size, have cancelled."""
    value, size, *p = map(np.array, np.broadcast_arrays(value, size, *p))
    lost = size > 20000.0 * abs(value)
    if lost.any():
        better, rough = f(*(each[lost] for each in p)), value[lost]
        value[lost] = np.where(abs(better - rough) <= 7.105427357601002e-15 * size[lost],
                better, rough)
    return value


def _delayed(u, lag):
    """u(t - lag) from rest, with time along the last axis."""
    return np.pad(u, [(0, 0)] * (u.ndim - 1) + [(lag, 0)])[..., : u.shape[-1]]


def _density(z):
    """Standard normal density."""
    return np.exp(-z * z * 0.5) * 0.5 * 0.5641895835477563 * 1.4142135623730951


def _cdf(z):
    """Standard normal distribution, accurate in both tails."""
    t1 = special.erfcx(np.abs(z) * 0.5 * 1.4142135623730951) * _density(z) * 0.5
    t2 = t1 * 1.772453850905516 * 1.4142135623730951
    return np.where(z < 0.0, t2, 1.0 - t2)


def _integrand1(w, p0, p1, p2):
    return (p2 + p1 + p0 * w) * _density(w)


def _integrand2(w, p0, p1, p2):
    return (p1 + p2 + p0 * w) * _density(w)


def _by_quadrature1(p0, p1, p2):
    t1 = _integrate(_integrand1, -np.inf, -(p0 + p1) / p2, p2, p1, p0)
    return t1 + _integrate(_integrand2, (p0 - p1) / p2, np.inf, p2, -p0, p1)


def _mass(a, b):
    """Standard normal probability of (a, b), mirrored into the lower tail."""
    return _cdf(-np.maximum(a, -b)) - _cdf(np.minimum(a, -b))


def _integrand3(w, p0, p1, p2, p3):
    return (p1 + p3 + p2 + p0 * w) * _density(w)


def _integrand4(w, p0, p1, p2, p3):
    return (p1 + p2 + p3 + p0 * w) * _density(w)


def _integrand5(w, p0, p1, p2, p3):
    t1 = p1 + p3 + p2 + p0 * w
    return t1 * t1 * _density(w)


def _integrand6(w, p0, p1, p2, p3):
    t1 = p1 + p2 + p3 + p0 * w
    return t1 * t1 * _density(w)


def _by_quadrature2(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p3
    t8 = _mass(-t2, -t7)
    t9 = _integrate(_integrand3, -np.inf, -t2, p3, -t6, p1, p0)
    t10 = t6 * t8 - (t9 + _integrate(_integrand4, -t7, np.inf, p3, -t6, -p0, p1))
    t11 = _integrate(_integrand5, -np.inf, -t2, p3, -t6, p1, p0)
    t12 = t11 + _integrate(_integrand6, -t7, np.inf, p3, -t6, -p0, p1) - t10 * t10
    return t8 * np.where(t5, t1 * t1, np.where(t4, 0.0, t3 * t3)) + t12 + p2 * p2


def _integrand7(w, p0, p1, p2, p3):
    t1 = p1 + p3 + p2 + p0 * w
    return t1 * t1 * t1 * _density(w)


def _integrand8(w, p0, p1, p2, p3):
    t1 = p1 + p2 + p3 + p0 * w
    return t1 * t1 * t1 * _density(w)


def _by_quadrature3(p0, p1, p2):
    t1 = p0 + p1
    t2 = t1 / p2
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p2
    t8 = _mass(-t2, -t7)
    t9 = t6 * t8
    t10 = _integrate(_integrand3, -np.inf, -t2, p2, -t6, p1, p0)
    t11 = t9 - (t10 + _integrate(_integrand4, -t7, np.inf, p2, -t6, -p0, p1))
    t12 = np.where(t5, t1 * t1, np.where(t4, 0.0, t3 * t3))
    t13 = _integrate(_integrand5, -np.inf, -t2, p2, -t6, p1, p0)
    t14 = t13 + _integrate(_integrand6, -t7, np.inf, p2, -t6, -p0, p1) + t8 * t12
    t15 = _integrate(_integrand7, -np.inf, -t2, p2, -t6, p1, p0)
    t16 = t15 + _integrate(_integrand8, -t7, np.inf, p2, -t6, -p0, p1) - t9 * t12
    return t11 * (3.0 * t14 - t11 * t11 * 2.0) + t16


def _integrand9(w, p0, p1, p2, p3):
    t1 = p1 + p3 + p2 + p0 * w
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _integrand10(w, p0, p1, p2, p3):
    t1 = p1 + p2 + p3 + p0 * w
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _by_quadrature4(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p3
    t8 = _mass(-t2, -t7)
    t9 = t6 * t8
    t10 = _integrate(_integrand3, -np.inf, -t2, p3, -t6, p1, p0)
    t11 = t9 - (t10 + _integrate(_integrand4, -t7, np.inf, p3, -t6, -p0, p1))
    t12 = t3 * t3
    t13 = t1 * t1
    t14 = np.where(t5, t13, np.where(t4, 0.0, t12))
    t15 = t11 * t11
    t16 = t8 * t14
    t17 = _integrate(_integrand5, -np.inf, -t2, p3, -t6, p1, p0)
    t18 = t17 + _integrate(_integrand6, -t7, np.inf, p3, -t6, -p0, p1)
    t19 = _integrate(_integrand7, -np.inf, -t2, p3, -t6, p1, p0)
    t20 = t19 + _integrate(_integrand8, -t7, np.inf, p3, -t6, -p0, p1) - t9 * t14
    t21 = p2 * p2
    t22 = _integrate(_integrand10, -t7, np.inf, p3, -t6, -p0, p1)
    t23 = _integrate(_integrand9, -np.inf, -t2, p3, -t6, p1, p0) + t22
    t24 = t11 * (4.0 * t20 + t11 * (6.0 * (t18 + t16) - 3.0 * t15))
    t25 = t8 * np.where(t5, t13 * t13, np.where(t4, 0.0, t12 * t12)) + t23
    return t21 * t21 * 3.0 + t24 + 6.0 * (t18 - t15 + t16) * t21 + t25


def _integrand11(w):
    return _density(w)


def _integrand12(w, p0):
    return p0 * _density(w)


def _integrand13(w, p0, p1, p2, p3, p4):
    return (p1 + p2 + p3 + p0 * 2.0 * w) * _density(w) * p4


def _integrand14(w, p0, p1, p2, p3, p4):
    return (p1 + p2 + p3 + p0 * 2.0 * w) * _density(w) * p4


def _by_quadrature5(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p0 - p1
    t4 = t3 / p3
    t5 = _integrate(_integrand11, -np.inf, -t2, )
    t6 = t5 + _integrate(_integrand11, t4, np.inf, )
    t7 = p0 > p1
    t8 = p0 < -p1
    t9 = np.where(t8, t1, np.where(t7, 0.0, -t3))
    t10 = _mass(-t2, t4)
    t11 = _integrate(_integrand3, -np.inf, -t2, p3, -t9, p1, p0)
    t12 = t9 * t10 - (t11 + _integrate(_integrand4, t4, np.inf, p3, -t9, -p0, p1))
    t13 = np.where(t8, t1 * t1, np.where(t7, 0.0, t3 * t3))
    t14 = _integrate(_integrand5, -np.inf, -t2, p3, -t9, p1, p0)
    t15 = t14 + _integrate(_integrand6, t4, np.inf, p3, -t9, -p0, p1) - t12 * t12
    t16 = t10 * t13 + t15 + p2 * p2
    t17 = _density(t2) / p3 - _density(t4) / p3
    t18 = p0 * 2.0
    t19 = 2.0 * p1
    t20 = np.where(t8, 1.0, np.where(t7, 0.0, 1.0))
    t21 = 1.0 - t20
    t22 = t17 - t17
    t23 = _integrate(_integrand12, -np.inf, -t2, t21)
    t24 = 2.0 * t9
    t25 = t10 * t20 - (t23 + _integrate(_integrand12, t4, np.inf, t21)) + t9 * t22
    t26 = _integrate(_integrand14, -np.inf, -t2, p3, t19, t18, -t24, t21)
    t27 = _integrate(_integrand13, t4, np.inf, p3, t19, -t24, -t18, t21) + t26
    t28 = t10 * np.where(t8, t18 + t19, np.where(t7, 0.0, t19 - t18)) + t27
    t29 = (t28 - 2.0 * t12 * t25 - t13 * t22) / t16
    return t6 / t16 * t6 + t29 * t29 * 0.5


def _by_quadrature6(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p3
    t8 = _mass(-t2, -t7)
    t9 = t6 * t8
    t10 = _integrate(_integrand3, -np.inf, -t2, p3, -t6, p1, p0)
    t11 = t9 - (t10 + _integrate(_integrand4, -t7, np.inf, p3, -t6, -p0, p1))
    t12 = t3 * t3
    t13 = t1 * t1
    t14 = np.where(t5, t13, np.where(t4, 0.0, t12))
    t15 = p2 * p2
    t16 = t11 * t11
    t17 = t8 * t14
    t18 = _integrate(_integrand5, -np.inf, -t2, p3, -t6, p1, p0)
    t19 = t18 + _integrate(_integrand6, -t7, np.inf, p3, -t6, -p0, p1)
    t20 = t19 - t16 + t17
    t21 = t15 + t20
    t22 = _integrate(_integrand7, -np.inf, -t2, p3, -t6, p1, p0)
    t23 = t22 + _integrate(_integrand8, -t7, np.inf, p3, -t6, -p0, p1) - t9 * t14
    t24 = _integrate(_integrand10, -t7, np.inf, p3, -t6, -p0, p1)
    t25 = _integrate(_integrand9, -np.inf, -t2, p3, -t6, p1, p0) + t24
    t26 = t11 * (4.0 * t23 + t11 * (6.0 * (t19 + t17) - 3.0 * t16))
    t27 = t8 * np.where(t5, t13 * t13, np.where(t4, 0.0, t12 * t12)) + t25
    t28 = (t15 * t15 * 3.0 + t26 + 6.0 * t20 * t15 + t27) / t21 * (0.5 / t21)
    return t28 - 0.5


def _by_quadrature7(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p0 - p1
    t4 = t3 / p3
    t5 = _integrate(_integrand11, -np.inf, -t2, )
    t6 = t5 + _integrate(_integrand11, t4, np.inf, )
    t7 = p0 > p1
    t8 = p0 < -p1
    t9 = np.where(t8, t1, np.where(t7, 0.0, -t3))
    t10 = _mass(-t2, t4)
    t11 = t9 * t10
    t12 = _integrate(_integrand3, -np.inf, -t2, p3, -t9, p1, p0)
    t13 = t11 - (t12 + _integrate(_integrand4, t4, np.inf, p3, -t9, -p0, p1))
    t14 = t3 * t3
    t15 = t1 * t1
    t16 = np.where(t8, t15, np.where(t7, 0.0, t14))
    t17 = p2 * p2
    t18 = t13 * t13
    t19 = t10 * t16
    t20 = _integrate(_integrand5, -np.inf, -t2, p3, -t9, p1, p0)
    t21 = t20 + _integrate(_integrand6, t4, np.inf, p3, -t9, -p0, p1)
    t22 = t21 - t18 + t19
    t23 = t17 + t22
    t24 = t6 / t23
    t25 = _density(t2) / p3 - _density(t4) / p3
    t26 = p0 * 2.0
    t27 = 2.0 * p1
    t28 = np.where(t8, 1.0, np.where(t7, 0.0, 1.0))
    t29 = 1.0 - t28
    t30 = t25 - t25
    t31 = _integrate(_integrand12, -np.inf, -t2, t29)
    t32 = 2.0 * t9
    t33 = t10 * t28 - (t31 + _integrate(_integrand12, t4, np.inf, t29)) + t9 * t30
    t34 = _integrate(_integrand14, -np.inf, -t2, p3, t27, t26, -t32, t29)
    t35 = _integrate(_integrand13, t4, np.inf, p3, t27, -t32, -t26, t29) + t34
    t36 = t10 * np.where(t8, t26 + t27, np.where(t7, 0.0, t27 - t26)) + t35
    t37 = t36 - 2.0 * t13 * t33 - t16 * t30
    t38 = t37 / t23
    t39 = t21 + t19
    t40 = _integrate(_integrand7, -np.inf, -t2, p3, -t9, p1, p0)
    t41 = t40 + _integrate(_integrand8, t4, np.inf, p3, -t9, -p0, p1) - t11 * t16
    t42 = _integrate(_integrand9, -np.inf, -t2, p3, -t9, p1, p0)
    t43 = t42 + _integrate(_integrand10, t4, np.inf, p3, -t9, -p0, p1)
    t44 = t17 * t17 * 3.0 + t13 * (4.0 * t41 + t13 * (6.0 * t39 - 3.0 * t18))
    t45 = t10 * np.where(t8, t15 * t15, np.where(t7, 0.0, t14 * t14)) + t43
    t46 = ((6.0 * t22 * t17 + t44 + t45) / t23 * (0.5 / t23) - 0.5) / t23
    t47 = t24 * ((t13 * (3.0 * t39 - 2.0 * t18) + t41) / t23 * t38 + t6)
    return (t37 * t38 * t46 * 0.5 + t47) / (t6 * t24 + t38 * t38 * 0.5)


def _by_quadrature8(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p0 - p1
    t4 = t3 / p3
    t5 = _integrate(_integrand11, -np.inf, -t2, )
    t6 = t5 + _integrate(_integrand11, t4, np.inf, )
    t7 = p0 > p1
    t8 = p0 < -p1
    t9 = np.where(t8, t1, np.where(t7, 0.0, -t3))
    t10 = _mass(-t2, t4)
    t11 = t9 * t10
    t12 = _integrate(_integrand3, -np.inf, -t2, p3, -t9, p1, p0)
    t13 = t11 - (t12 + _integrate(_integrand4, t4, np.inf, p3, -t9, -p0, p1))
    t14 = t3 * t3
    t15 = t1 * t1
    t16 = np.where(t8, t15, np.where(t7, 0.0, t14))
    t17 = p2 * p2
    t18 = t13 * t13
    t19 = t10 * t16
    t20 = _integrate(_integrand5, -np.inf, -t2, p3, -t9, p1, p0)
    t21 = t20 + _integrate(_integrand6, t4, np.inf, p3, -t9, -p0, p1)
    t22 = t21 - t18 + t19
    t23 = t17 + t22
    t24 = _density(t2) / p3 - _density(t4) / p3
    t25 = p0 * 2.0
    t26 = 2.0 * p1
    t27 = np.where(t8, 1.0, np.where(t7, 0.0, 1.0))
    t28 = 1.0 - t27
    t29 = t24 - t24
    t30 = _integrate(_integrand12, -np.inf, -t2, t28)
    t31 = 2.0 * t9
    t32 = t10 * t27 - (t30 + _integrate(_integrand12, t4, np.inf, t28)) + t9 * t29
    t33 = _integrate(_integrand14, -np.inf, -t2, p3, t26, t25, -t31, t28)
    t34 = _integrate(_integrand13, t4, np.inf, p3, t26, -t31, -t25, t28) + t33
    t35 = t10 * np.where(t8, t25 + t26, np.where(t7, 0.0, t26 - t25)) + t34
    t36 = t35 - 2.0 * t13 * t32 - t16 * t29
    t37 = t36 / t23
    t38 = t6 / t23 * t6
    t39 = _integrate(_integrand7, -np.inf, -t2, p3, -t9, p1, p0)
    t40 = t39 + _integrate(_integrand8, t4, np.inf, p3, -t9, -p0, p1) - t11 * t16
    t41 = _integrate(_integrand9, -np.inf, -t2, p3, -t9, p1, p0)
    t42 = t41 + _integrate(_integrand10, t4, np.inf, p3, -t9, -p0, p1)
    t43 = t13 * (4.0 * t40 + t13 * (6.0 * (t21 + t19) - 3.0 * t18))
    t44 = t10 * np.where(t8, t15 * t15, np.where(t7, 0.0, t14 * t14)) + t42
    t45 = (t17 * t17 * 3.0 + t43 + 6.0 * t22 * t17 + t44) / t23 * (0.5 / t23)
    return (t36 * t37 * ((t45 - 0.5) / t23) * 0.5 + t38) / (t37 * t37 * 0.5 + t38)


def _integrand15(w, p0, p1, p2, p3):
    return (p0 + p1 + p3 + p2 * w) * _density(w)


def _integrand16(w, p0, p1, p2, p3):
    return (p0 + p1 + p3 + p2 * w) * _density(w)


def _by_quadrature9(p0, p1, p2, p3, p4):
    t1 = p2 * p3
    t2 = _integrate(_integrand15, -np.inf, -(p0 + p4 + t1) / p1, p4, t1, p1, p0)
    t3 = _integrate(_integrand16, (p0 - p4 - t1) / p1, np.inf, p4, t1, p1, -p0)
    return t2 + t3


@_form
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    t1 = a - m
    t2 = t1 / sigma_v
    t3 = _density(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _cdf(-t5)
    t7 = _cdf(-t2)
    t8 = _density(t5)
    t9 = np.abs(t4) * np.abs(t6) + np.abs(t1) * np.abs(t7)
    t10 = np.abs(sigma_v) * (np.abs(t3) + np.abs(t8)) + t9
    t11 = t4 * t6 - t1 * t7 + sigma_v * (t3 - t8)
    t12 = _refine(_by_quadrature1, t11, t10, a, m, sigma_v)
    t13 = np.where(a < -m, t4, np.where(a > m, 0.0, -t1))
    t14 = (np.isnan(t4 + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t14, np.nan, np.where(sigma_v * sigma_v == 0.0, t13, t12))


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = m - a
    t2 = t1 / sigma_v
    t3 = _cdf(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _cdf(-t5)
    t7 = _density(t5)
    t8 = _density(t2)
    t9 = t7 - t8
    t10 = sigma_v * t9
    t11 = t10 - (t4 * t6 + t1 * t3)
    t12 = _mass(-t5, -t2)
    t13 = a * 2.0
    t14 = t1 * t12
    t15 = t10 + t14 - t13 * t6
    t16 = t4 * t12
    t17 = t10 + t16 + t13 * t3
    t18 = a * 4.0
    t19 = sigma_v * 2.0 * t9
    t20 = sigma_e * sigma_e
    t21 = sigma_v * sigma_v
    t22 = t3 * (t15 * t15 + t21) + t20 + t6 * (t17 * t17 + t21)
    t23 = sigma_v * (t19 - t18 * t6 + 2.0 * t14 - t1) * t8 + t22
    t24 = sigma_v * (t4 - (2.0 * t16 + t19 + t18 * t3)) * t7 + t23
    t25 = np.abs(t21)
    t26 = np.abs(t3)
    t27 = np.abs(t6)
    t28 = np.abs(sigma_v)
    t29 = np.abs(t7)
    t30 = np.abs(t8)
    t31 = np.abs(t4)
    t32 = np.abs(t1)
    t33 = t29 + t30
    t34 = t28 * t33
    t35 = t27 * t31 + t26 * t32 + t34
    t36 = np.abs(t12)
    t37 = np.abs(a)
    t38 = 2.0 * t37
    t39 = t32 * t36
    t40 = t34 + t39 + t38 * t27
    t41 = t31 * t36
    t42 = t34 + t41 + t38 * t26
    t43 = 4.0 * t37
    t44 = 2.0 * t28 * t33
    t45 = t26 * (t40 * t40 + t25) + np.abs(t20) + t27 * (t42 * t42 + t25)
    t46 = t28 * (t43 * t27 + t44 + 2.0 * t39 + t32) * t30 + t45
    t47 = t28 * (2.0 * t41 + t44 + t43 * t26 + t31) * t29 + t46 + t35 * t35 * t36
    t48 = t11 * t11 * t12 + t24
    t49 = _refine(_by_quadrature2, t48, t47, a, m, sigma_e, sigma_v)
    t50 = (np.isnan(t4 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t50 | (sigma_e < 0.0), np.nan, np.where(t21 == 0.0, t20, t49))


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = a + m
    t2 = t1 / sigma_v
    t3 = _density(t2)
    t4 = a - m
    t5 = t4 / sigma_v
    t6 = _density(t5)
    t7 = _cdf(-t2)
    t8 = _cdf(-t5)
    t9 = t3 - t6
    t10 = sigma_v * t9
    t11 = t4 * t8 - t1 * t7 + t10
    t12 = _mass(-t2, t5)
    t13 = a * 2.0
    t14 = t4 * t12
    t15 = t10 - t14 - t13 * t7
    t16 = t1 * t12
    t17 = t10 + t16 + t13 * t8
    t18 = sigma_v * sigma_v
    t19 = sigma_v * t18 * 2.0
    t20 = t4 * t4 * sigma_v + t19
    t21 = a * 6.0
    t22 = sigma_v * 3.0 * t9
    t23 = t1 * t1 * sigma_v + t19
    t24 = a * 4.0
    t25 = sigma_v * 2.0 * t9
    t26 = t11 * t11 * t11 * t12 + t15 * t15 * t15 * t8 + t17 * t17 * t17 * t7
    t27 = (t18 * t8 + t4 * t6 * sigma_v) * (t22 - t21 * t7 - 3.0 * t14) + t26
    t28 = t6 * (t15 * (t25 - t24 * t7 - 2.0 * t14 + t15) * sigma_v + t20)
    t29 = t28 - t3 * (t17 * (2.0 * t16 + t25 + t24 * t8 + t17) * sigma_v + t23)
    t30 = (t18 * t7 + t1 * t3 * sigma_v) * (3.0 * t16 + t22 + t21 * t8) + t27
    t31 = np.abs(sigma_v)
    t32 = np.abs(t3)
    t33 = np.abs(t6)
    t34 = np.abs(t1)
    t35 = np.abs(t7)
    t36 = np.abs(t4)
    t37 = np.abs(t8)
    t38 = t32 + t33
    t39 = t31 * t38
    t40 = t34 * t35 + t36 * t37 + t39
    t41 = np.abs(t12)
    t42 = np.abs(a)
    t43 = 2.0 * t42
    t44 = t36 * t41
    t45 = t39 + t44 + t43 * t35
    t46 = t34 * t41
    t47 = t39 + t46 + t43 * t37
    t48 = np.abs(t18)
    t49 = 6.0 * t42
    t50 = 3.0 * t31 * t38
    t51 = 4.0 * t42
    t52 = 2.0 * t31 * t38
    t53 = t40 * t40 * t40 * t41 + t45 * t45 * t45 * t37 + t47 * t47 * t47 * t35
    t54 = (t48 * t37 + t33 * t36 * t31) * (t49 * t35 + t50 + 3.0 * t44) + t53
    t55 = t33 * (t45 * (t51 * t35 + t52 + 2.0 * t44 + t45) * t31 + np.abs(t20))
    t56 = t32 * (t47 * (2.0 * t46 + t52 + t51 * t37 + t47) * t31 + np.abs(t23))
    t57 = (t48 * t35 + t32 * t34 * t31) * (3.0 * t46 + t50 + t49 * t37) + t54
    t58 = _refine(_by_quadrature3, t29 + t30, t55 + t56 + t57, a, m, sigma_v)
    t59 = (np.isnan(t1 + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t59, np.nan, np.where(t18 == 0.0, 0.0, t58))


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = m - a
    t2 = t1 / sigma_v
    t3 = _cdf(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _cdf(-t5)
    t7 = _density(t5)
    t8 = _density(t2)
    t9 = t7 - t8
    t10 = sigma_v * t9
    t11 = t10 - (t4 * t6 + t1 * t3)
    t12 = _mass(-t5, -t2)
    t13 = a * 2.0
    t14 = t1 * t12
    t15 = t10 + t14 - t13 * t6
    t16 = t4 * t12
    t17 = t10 + t16 + t13 * t3
    t18 = a * 4.0
    t19 = sigma_v * 2.0 * t9
    t20 = 2.0 * t16 + t19 + t18 * t3
    t21 = t19 - t18 * t6 + 2.0 * t14
    t22 = sigma_v * sigma_v
    t23 = 6.0 * t22
    t24 = sigma_v * 6.0
    t25 = t15 * t15
    t26 = t17 * t17
    t27 = t11 * t11
    t28 = t3 * (6.0 * t25 + t23) + t6 * (6.0 * t26 + t23) + t24 * (t4 - t20) * t7
    t29 = sigma_v * t22
    t30 = 3.0 * t29
    t31 = t1 * t1 * sigma_v
    t32 = t1 * (t30 + t31)
    t33 = a * 6.0
    t34 = sigma_v * 3.0 * t9
    t35 = t15 + t21
    t36 = t17 + t20
    t37 = t4 * t4 * sigma_v
    t38 = t4 * (t30 + t37)
    t39 = 2.0 * t29
    t40 = t39 + t31
    t41 = a * 8.0
    t42 = sigma_v * 4.0 * t9
    t43 = t39 + t37
    t44 = sigma_e * sigma_e
    t45 = t44 * t44 * 3.0
    t46 = t22 * t22
    t47 = 3.0 * t46
    t48 = t40 * (t42 - t41 * t6 + 4.0 * t14) - t32
    t49 = t38 - t43 * (4.0 * t16 + t42 + t41 * t3)
    t50 = t15 * (t34 - t33 * t6 + 3.0 * t14 + t35)
    t51 = t17 * (3.0 * t16 + t34 + t33 * t3 + t36)
    t52 = t27 * t27 * t12 + (t22 * t3 - t1 * t8 * sigma_v) * t50
    t53 = t8 * (t15 * (t15 * t35 + t25) * sigma_v + t48) + t45
    t54 = t7 * (t49 - t17 * (t17 * t36 + t26) * sigma_v) + t53
    t55 = t3 * (t25 * t25 + t47) + t54 + t6 * (t26 * t26 + t47)
    t56 = t44 * (t24 * (t21 - t1) * t8 + t28 + t12 * t27 * 6.0) + t55
    t57 = np.abs(t22)
    t58 = np.abs(t3)
    t59 = np.abs(t6)
    t60 = np.abs(sigma_v)
    t61 = np.abs(t7)
    t62 = np.abs(t8)
    t63 = np.abs(t4)
    t64 = np.abs(t1)
    t65 = t61 + t62
    t66 = t60 * t65
    t67 = t59 * t63 + t58 * t64 + t66
    t68 = np.abs(t12)
    t69 = np.abs(a)
    t70 = 2.0 * t69
    t71 = t64 * t68
    t72 = t66 + t71 + t70 * t59
    t73 = t63 * t68
    t74 = t66 + t73 + t70 * t58
    t75 = 4.0 * t69
    t76 = 2.0 * t60 * t65
    t77 = 2.0 * t73 + t76 + t75 * t58
    t78 = t75 * t59 + t76 + 2.0 * t71
    t79 = 6.0 * t57
    t80 = 6.0 * t60
    t81 = t72 * t72
    t82 = t74 * t74
    t83 = t67 * t67
    t84 = t58 * (6.0 * t81 + t79) + t59 * (6.0 * t82 + t79)
    t85 = t80 * (t63 + t77) * t61 + t84 + t80 * (t64 + t78) * t62
    t86 = 6.0 * t69
    t87 = 3.0 * t60 * t65
    t88 = t72 + t78
    t89 = t74 + t77
    t90 = 8.0 * t69
    t91 = 4.0 * t60 * t65
    t92 = 3.0 * np.abs(t46)
    t93 = np.abs(t40) * (t90 * t59 + t91 + 4.0 * t71) + np.abs(t32)
    t94 = np.abs(t43) * (4.0 * t73 + t91 + t90 * t58) + np.abs(t38)
    t95 = t72 * (t86 * t59 + t87 + 3.0 * t71 + t88)
    t96 = t74 * (3.0 * t73 + t87 + t86 * t58 + t89)
    t97 = t83 * t83 * t68 + (t57 * t58 + t62 * t64 * t60) * t95
    t98 = t62 * (t72 * (t72 * t88 + t81) * t60 + t93) + np.abs(t45)
    t99 = t61 * (t74 * (t74 * t89 + t82) * t60 + t94) + t98
    t100 = t58 * (t81 * t81 + t92) + t99 + t59 * (t82 * t82 + t92)
    t101 = np.abs(t44) * (t68 * t83 * 6.0 + t85) + t100
    t102 = (t22 * t6 + t4 * t7 * sigma_v) * t51 + t52 + t56
    t103 = (t57 * t59 + t61 * t63 * t60) * t96 + t97 + t101
    t104 = _refine(_by_quadrature4, t102, t103, a, m, sigma_e, sigma_v)
    t105 = (np.isnan(t4 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t106 = np.where(t22 == 0.0, t45, t104)
    return np.where(t105 | (sigma_e < 0.0), np.nan, t106)


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = m - a
    t2 = t1 / sigma_v
    t3 = _cdf(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _cdf(-t5)
    t7 = t3 + t6
    t8 = _density(t5)
    t9 = _density(t2)
    t10 = t8 - t9
    t11 = sigma_v * t10
    t12 = t11 - (t4 * t6 + t1 * t3)
    t13 = _mass(-t5, -t2)
    t14 = a * 2.0
    t15 = t1 * t13
    t16 = t11 + t15 - t14 * t6
    t17 = t4 * t13
    t18 = t11 + t17 + t14 * t3
    t19 = a * 4.0
    t20 = sigma_v * 2.0 * t10
    t21 = sigma_e * sigma_e
    t22 = sigma_v * sigma_v
    t23 = t3 * (t16 * t16 + t22) + t21 + t6 * (t18 * t18 + t22)
    t24 = sigma_v * (t20 - t19 * t6 + 2.0 * t15 - t1) * t9 + t23
    t25 = sigma_v * (t4 - (2.0 * t17 + t20 + t19 * t3)) * t8 + t24
    t26 = t12 * t12 * t13 + t25
    t27 = (2.0 * (t3 * t16 + t6 * t18) - t20) / t26
    t28 = np.abs(t3)
    t29 = np.abs(t6)
    t30 = t28 + t29
    t31 = 1.0 / t26
    t32 = np.abs(t22)
    t33 = np.abs(sigma_v)
    t34 = np.abs(t8)
    t35 = np.abs(t9)
    t36 = np.abs(t4)
    t37 = np.abs(t1)
    t38 = t34 + t35
    t39 = t33 * t38
    t40 = t29 * t36 + t28 * t37 + t39
    t41 = np.abs(t13)
    t42 = np.abs(a)
    t43 = 2.0 * t42
    t44 = t37 * t41
    t45 = t39 + t44 + t43 * t29
    t46 = t36 * t41
    t47 = t39 + t46 + t43 * t28
    t48 = 4.0 * t42
    t49 = 2.0 * t33 * t38
    t50 = t28 * (t45 * t45 + t32) + np.abs(t21) + t29 * (t47 * t47 + t32)
    t51 = t33 * (t48 * t29 + t49 + 2.0 * t44 + t37) * t35 + t50
    t52 = t33 * (2.0 * t46 + t49 + t48 * t28 + t36) * t34 + t51 + t40 * t40 * t41
    t53 = np.abs(t26)
    t54 = 2.0 * (t28 * t45 + t29 * t47) + t49
    t55 = np.abs(t31 / t26) / t53 * t52 * (t54 * t54) * 0.5
    t56 = t52 / t53 * np.abs(t31) * (t30 * t30) + t55
    t57 = t7 / t26 * t7 + t27 * t27 * 0.5
    t58 = _refine(_by_quadrature5, t57, t56, a, m, sigma_e, sigma_v)
    t59 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0)) / t21
    t60 = (np.isnan(t4 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t60 | (sigma_e < 0.0), np.nan, np.where(t22 == 0.0, t59, t58))


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0))
    t2 = sigma_v * sigma_v
    t3 = t1 / (sigma_e * sigma_e + t2 * t1)
    t4 = (np.isnan(a + m + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t4 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, t3, t3))


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0))
    t2 = sigma_v * sigma_v
    t3 = t1 / (sigma_e * sigma_e + t2 * t1)
    t4 = (np.isnan(a + m + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t4 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, t3, t3))


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m - a
    t2 = t1 / sigma_v
    t3 = _cdf(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _cdf(-t5)
    t7 = _density(t5)
    t8 = _density(t2)
    t9 = t7 - t8
    t10 = sigma_v * t9
    t11 = t10 - (t4 * t6 + t1 * t3)
    t12 = _mass(-t5, -t2)
    t13 = a * 2.0
    t14 = t1 * t12
    t15 = t10 + t14 - t13 * t6
    t16 = t4 * t12
    t17 = t10 + t16 + t13 * t3
    t18 = a * 4.0
    t19 = sigma_v * 2.0 * t9
    t20 = t19 - t18 * t6 + 2.0 * t14
    t21 = 2.0 * t16 + t19 + t18 * t3
    t22 = sigma_e * sigma_e
    t23 = sigma_v * sigma_v
    t24 = t15 * t15
    t25 = t17 * t17
    t26 = t20 - t1
    t27 = t4 - t21
    t28 = t11 * t11
    t29 = t12 * t28
    t30 = t3 * (t23 + t24) + t22 + t6 * (t23 + t25) + sigma_v * t26 * t8
    t31 = sigma_v * t27 * t7 + t30 + t29
    t32 = 6.0 * t23
    t33 = sigma_v * 6.0
    t34 = t3 * (6.0 * t24 + t32) + t6 * (6.0 * t25 + t32) + t33 * t27 * t7
    t35 = sigma_v * t23
    t36 = 3.0 * t35
    t37 = t1 * t1 * sigma_v
    t38 = t1 * (t36 + t37)
    t39 = a * 6.0
    t40 = sigma_v * 3.0 * t9
    t41 = t15 + t20
    t42 = t17 + t21
    t43 = t4 * t4 * sigma_v
    t44 = t4 * (t36 + t43)
    t45 = 2.0 * t35
    t46 = t45 + t37
    t47 = a * 8.0
    t48 = sigma_v * 4.0 * t9
    t49 = t45 + t43
    t50 = t22 * t22 * 3.0
    t51 = t23 * t23
    t52 = 3.0 * t51
    t53 = t46 * (t48 - t47 * t6 + 4.0 * t14) - t38
    t54 = t44 - t49 * (4.0 * t16 + t48 + t47 * t3)
    t55 = t15 * (t40 - t39 * t6 + 3.0 * t14 + t41)
    t56 = t17 * (3.0 * t16 + t40 + t39 * t3 + t42)
    t57 = t28 * t28 * t12 + (t23 * t3 - t1 * t8 * sigma_v) * t55
    t58 = t8 * (t15 * (t15 * t41 + t24) * sigma_v + t53) + t50
    t59 = t7 * (t54 - t17 * (t17 * t42 + t25) * sigma_v) + t58
    t60 = t3 * (t24 * t24 + t52) + t59 + t6 * (t25 * t25 + t52)
    t61 = t22 * (t33 * t26 * t8 + t34 + 6.0 * t29) + t60
    t62 = ((t23 * t6 + t4 * t7 * sigma_v) * t56 + t57 + t61) / t31 * (0.5 / t31)
    t63 = np.abs(t22)
    t64 = np.abs(t23)
    t65 = np.abs(t3)
    t66 = np.abs(t6)
    t67 = np.abs(sigma_v)
    t68 = np.abs(t7)
    t69 = np.abs(t8)
    t70 = np.abs(t4)
    t71 = np.abs(t1)
    t72 = t68 + t69
    t73 = t67 * t72
    t74 = t66 * t70 + t65 * t71 + t73
    t75 = np.abs(t12)
    t76 = np.abs(a)
    t77 = 2.0 * t76
    t78 = t71 * t75
    t79 = t73 + t78 + t77 * t66
    t80 = t70 * t75
    t81 = t73 + t80 + t77 * t65
    t82 = 4.0 * t76
    t83 = 2.0 * t67 * t72
    t84 = t82 * t66 + t83 + 2.0 * t78
    t85 = 2.0 * t80 + t83 + t82 * t65
    t86 = t79 * t79
    t87 = t81 * t81
    t88 = t71 + t84
    t89 = t70 + t85
    t90 = t74 * t74
    t91 = t75 * t90
    t92 = t65 * (t64 + t86) + t63 + t66 * (t64 + t87) + t67 * t88 * t69
    t93 = 6.0 * t64
    t94 = 6.0 * t67
    t95 = t65 * (6.0 * t86 + t93) + t66 * (6.0 * t87 + t93) + t94 * t89 * t68
    t96 = 6.0 * t76
    t97 = 3.0 * t67 * t72
    t98 = t79 + t84
    t99 = t81 + t85
    t100 = 8.0 * t76
    t101 = 4.0 * t67 * t72
    t102 = 3.0 * np.abs(t51)
    t103 = np.abs(t46) * (t100 * t66 + t101 + 4.0 * t78) + np.abs(t38)
    t104 = np.abs(t49) * (4.0 * t80 + t101 + t100 * t65) + np.abs(t44)
    t105 = t79 * (t96 * t66 + t97 + 3.0 * t78 + t98)
    t106 = t81 * (3.0 * t80 + t97 + t96 * t65 + t99)
    t107 = t90 * t90 * t75 + (t64 * t65 + t69 * t71 * t67) * t105
    t108 = t69 * (t79 * (t79 * t98 + t86) * t67 + t103) + np.abs(t50)
    t109 = t68 * (t81 * (t81 * t99 + t87) * t67 + t104) + t108
    t110 = t65 * (t86 * t86 + t102) + t109 + t66 * (t87 * t87 + t102)
    t111 = t63 * (t94 * t88 * t69 + t95 + 6.0 * t91) + t110
    t112 = (t67 * t89 * t68 + t92 + t91) / np.abs(t31) * np.abs(1.0 / t31 / t31)
    t113 = t112 * ((t64 * t66 + t68 * t70 * t67) * t106 + t107 + t111) * 0.5 + 0.5
    t114 = _refine(_by_quadrature6, t62 - 0.5, t113, a, m, sigma_e, sigma_v)
    t115 = (np.isnan(t4 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t116 = np.where(t23 == 0.0, 1.0, t114)
    return np.where(t115 | (sigma_e < 0.0), np.nan, t116)


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = m - a
    t2 = t1 / sigma_v
    t3 = _cdf(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _cdf(-t5)
    t7 = t3 + t6
    t8 = _density(t5)
    t9 = _density(t2)
    t10 = t8 - t9
    t11 = sigma_v * t10
    t12 = t11 - (t4 * t6 + t1 * t3)
    t13 = _mass(-t5, -t2)
    t14 = a * 2.0
    t15 = t1 * t13
    t16 = t11 + t15 - t14 * t6
    t17 = t4 * t13
    t18 = t11 + t17 + t14 * t3
    t19 = a * 4.0
    t20 = sigma_v * 2.0 * t10
    t21 = t20 - t19 * t6 + 2.0 * t15
    t22 = 2.0 * t17 + t20 + t19 * t3
    t23 = sigma_e * sigma_e
    t24 = sigma_v * sigma_v
    t25 = t16 * t16
    t26 = t18 * t18
    t27 = t21 - t1
    t28 = t4 - t22
    t29 = t12 * t12
    t30 = t13 * t29
    t31 = t3 * (t24 + t25) + t23 + t6 * (t24 + t26) + sigma_v * t27 * t9
    t32 = sigma_v * t28 * t8 + t31 + t30
    t33 = t7 / t32
    t34 = 2.0 * (t3 * t16 + t6 * t18) - t20
    t35 = t34 / t32
    t36 = t7 * t33 + t35 * t35 * 0.5
    t37 = 6.0 * t24
    t38 = sigma_v * 6.0
    t39 = t3 * (6.0 * t25 + t37) + t6 * (6.0 * t26 + t37) + t38 * t28 * t8
    t40 = sigma_v * t24
    t41 = 3.0 * t40
    t42 = t1 * t1 * sigma_v
    t43 = t1 * (t41 + t42)
    t44 = t24 * t3 - t1 * t9 * sigma_v
    t45 = a * 6.0
    t46 = sigma_v * 3.0 * t10
    t47 = t46 - t45 * t6 + 3.0 * t15
    t48 = t16 + t21
    t49 = t24 * t6 + t4 * t8 * sigma_v
    t50 = 3.0 * t17 + t46 + t45 * t3
    t51 = t18 + t22
    t52 = t4 * t4 * sigma_v
    t53 = t4 * (t41 + t52)
    t54 = t16 * t48
    t55 = 2.0 * t40
    t56 = t55 + t42
    t57 = a * 8.0
    t58 = sigma_v * 4.0 * t10
    t59 = t18 * t51
    t60 = t55 + t52
    t61 = t23 * t23 * 3.0
    t62 = t24 * t24
    t63 = 3.0 * t62
    t64 = t56 * (t58 - t57 * t6 + 4.0 * t15) - t43 + t16 * (t25 + t54) * sigma_v
    t65 = t53 - t60 * (4.0 * t17 + t58 + t57 * t3) - t18 * (t26 + t59) * sigma_v
    t66 = t9 * t64 + t61 + t8 * t65 + t3 * (t25 * t25 + t63)
    t67 = t6 * (t26 * t26 + t63) + t66 + t23 * (t38 * t27 * t9 + t39 + 6.0 * t30)
    t68 = t29 * t29 * t13 + t16 * (t48 + t47) * t44 + t18 * (t51 + t50) * t49
    t69 = t12 * t29 * t13 + t16 * t25 * t3 + t18 * t26 * t6 + t44 * t47
    t70 = t9 * (sigma_v * t54 + t56) - t8 * (sigma_v * t59 + t60)
    t71 = t34 * t35 * (((t67 + t68) / t32 * (0.5 / t32) - 0.5) / t32) * 0.5
    t72 = np.abs(t3)
    t73 = np.abs(t6)
    t74 = t72 + t73
    t75 = 1.0 / t32
    t76 = np.abs(t23)
    t77 = np.abs(t24)
    t78 = np.abs(sigma_v)
    t79 = np.abs(t8)
    t80 = np.abs(t9)
    t81 = np.abs(t4)
    t82 = np.abs(t1)
    t83 = t79 + t80
    t84 = t78 * t83
    t85 = t73 * t81 + t72 * t82 + t84
    t86 = np.abs(t13)
    t87 = np.abs(a)
    t88 = 2.0 * t87
    t89 = t82 * t86
    t90 = t84 + t89 + t88 * t73
    t91 = t81 * t86
    t92 = t84 + t91 + t88 * t72
    t93 = 4.0 * t87
    t94 = 2.0 * t78 * t83
    t95 = t93 * t73 + t94 + 2.0 * t89
    t96 = 2.0 * t91 + t94 + t93 * t72
    t97 = t90 * t90
    t98 = t92 * t92
    t99 = t82 + t95
    t100 = t81 + t96
    t101 = t85 * t85
    t102 = t86 * t101
    t103 = t72 * (t77 + t97) + t76 + t73 * (t77 + t98) + t78 * t99 * t80
    t104 = t78 * t100 * t79 + t103 + t102
    t105 = np.abs(t32)
    t106 = t104 / t105 * np.abs(t75)
    t107 = 2.0 * (t72 * t90 + t73 * t92) + t94
    t108 = t75 / t32
    t109 = np.abs(t108) / t105 * t104
    t110 = t107 * t107 * t109
    t111 = 6.0 * t77
    t112 = 6.0 * t78
    t113 = t72 * (6.0 * t97 + t111) + t73 * (6.0 * t98 + t111) + t112 * t100 * t79
    t114 = t77 * t72 + t80 * t82 * t78
    t115 = 6.0 * t87
    t116 = 3.0 * t78 * t83
    t117 = t115 * t73 + t116 + 3.0 * t89
    t118 = t90 + t95
    t119 = t77 * t73 + t79 * t81 * t78
    t120 = 3.0 * t91 + t116 + t115 * t72
    t121 = t92 + t96
    t122 = t90 * t118
    t123 = np.abs(t56)
    t124 = 8.0 * t87
    t125 = 4.0 * t78 * t83
    t126 = t92 * t121
    t127 = np.abs(t60)
    t128 = 3.0 * np.abs(t62)
    t129 = t123 * (t124 * t73 + t125 + 4.0 * t89) + np.abs(t43)
    t130 = t127 * (4.0 * t91 + t125 + t124 * t72) + np.abs(t53)
    t131 = t101 * t101 * t86 + t90 * (t118 + t117) * t114
    t132 = t80 * (t90 * (t97 + t122) * t78 + t129) + np.abs(t61)
    t133 = t79 * (t92 * (t98 + t126) * t78 + t130) + t132
    t134 = t72 * (t97 * t97 + t128) + t133 + t73 * (t98 * t98 + t128)
    t135 = t76 * (t112 * t99 * t80 + t113 + 6.0 * t102) + t134
    t136 = t85 * t101 * t86 + t90 * t97 * t72 + t92 * t98 * t73 + t114 * t117
    t137 = t80 * (t78 * t122 + t123) + t79 * (t78 * t126 + t127)
    t138 = np.abs(t108 / t32) / t105 * t104 * t107 * (t119 * t120 + t136 + t137)
    t139 = t110 * (t109 * (t92 * (t121 + t120) * t119 + t131 + t135) * 0.5 + 0.5)
    t140 = (t74 * t74 * t106 + 0.5 * t110) / np.abs(t36) * np.abs(1.0 / t36)
    t141 = (t33 * ((t49 * t50 + t69 + t70) / t32 * t35 + t7) + t71) / t36
    t142 = t140 * (t74 * (t74 * t106 + t138) + 0.5 * t139)
    t143 = a > m
    t144 = a < -m
    t145 = np.where(t144, 1.0, np.where(t143, np.nan, 1.0))
    t146 = _refine(_by_quadrature7, t141, t142, a, m, sigma_e, sigma_v)
    t147 = np.where(t144, 1.0, np.where(t143, 0.0, 1.0)) * t145
    t148 = (np.isnan(t4 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t149 = np.where(t24 == 0.0, t147, t146)
    return np.where(t148 | (sigma_e < 0.0), np.nan, t149)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = m - a
    t2 = t1 / sigma_v
    t3 = _cdf(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _cdf(-t5)
    t7 = t3 + t6
    t8 = _density(t5)
    t9 = _density(t2)
    t10 = t8 - t9
    t11 = sigma_v * t10
    t12 = t11 - (t4 * t6 + t1 * t3)
    t13 = _mass(-t5, -t2)
    t14 = a * 2.0
    t15 = t1 * t13
    t16 = t11 + t15 - t14 * t6
    t17 = t4 * t13
    t18 = t11 + t17 + t14 * t3
    t19 = a * 4.0
    t20 = sigma_v * 2.0 * t10
    t21 = t20 - t19 * t6 + 2.0 * t15
    t22 = 2.0 * t17 + t20 + t19 * t3
    t23 = sigma_e * sigma_e
    t24 = sigma_v * sigma_v
    t25 = t16 * t16
    t26 = t18 * t18
    t27 = t21 - t1
    t28 = t4 - t22
    t29 = t12 * t12
    t30 = t13 * t29
    t31 = t3 * (t24 + t25) + t23 + t6 * (t24 + t26) + sigma_v * t27 * t9
    t32 = sigma_v * t28 * t8 + t31 + t30
    t33 = 2.0 * (t3 * t16 + t6 * t18) - t20
    t34 = t33 / t32
    t35 = t7 / t32 * t7
    t36 = t34 * t34 * 0.5 + t35
    t37 = 6.0 * t24
    t38 = sigma_v * 6.0
    t39 = t3 * (6.0 * t25 + t37) + t6 * (6.0 * t26 + t37) + t38 * t28 * t8
    t40 = sigma_v * t24
    t41 = 3.0 * t40
    t42 = t1 * t1 * sigma_v
    t43 = t1 * (t41 + t42)
    t44 = a * 6.0
    t45 = sigma_v * 3.0 * t10
    t46 = t16 + t21
    t47 = t18 + t22
    t48 = t4 * t4 * sigma_v
    t49 = t4 * (t41 + t48)
    t50 = 2.0 * t40
    t51 = t50 + t42
    t52 = a * 8.0
    t53 = sigma_v * 4.0 * t10
    t54 = t50 + t48
    t55 = t23 * t23 * 3.0
    t56 = t24 * t24
    t57 = 3.0 * t56
    t58 = t51 * (t53 - t52 * t6 + 4.0 * t15) - t43
    t59 = t49 - t54 * (4.0 * t17 + t53 + t52 * t3)
    t60 = t16 * (t45 - t44 * t6 + 3.0 * t15 + t46)
    t61 = t18 * (3.0 * t17 + t45 + t44 * t3 + t47)
    t62 = t29 * t29 * t13 + (t24 * t3 - t1 * t9 * sigma_v) * t60
    t63 = t9 * (t16 * (t16 * t46 + t25) * sigma_v + t58) + t55
    t64 = t8 * (t59 - t18 * (t18 * t47 + t26) * sigma_v) + t63
    t65 = t3 * (t25 * t25 + t57) + t64 + t6 * (t26 * t26 + t57)
    t66 = t23 * (t38 * t27 * t9 + t39 + 6.0 * t30) + t65
    t67 = ((t24 * t6 + t4 * t8 * sigma_v) * t61 + t62 + t66) / t32 * (0.5 / t32)
    t68 = np.abs(t3)
    t69 = np.abs(t6)
    t70 = t68 + t69
    t71 = 1.0 / t32
    t72 = np.abs(t23)
    t73 = np.abs(t24)
    t74 = np.abs(sigma_v)
    t75 = np.abs(t8)
    t76 = np.abs(t9)
    t77 = np.abs(t4)
    t78 = np.abs(t1)
    t79 = t75 + t76
    t80 = t74 * t79
    t81 = t69 * t77 + t68 * t78 + t80
    t82 = np.abs(t13)
    t83 = np.abs(a)
    t84 = 2.0 * t83
    t85 = t78 * t82
    t86 = t80 + t85 + t84 * t69
    t87 = t77 * t82
    t88 = t80 + t87 + t84 * t68
    t89 = 4.0 * t83
    t90 = 2.0 * t74 * t79
    t91 = t89 * t69 + t90 + 2.0 * t85
    t92 = 2.0 * t87 + t90 + t89 * t68
    t93 = t86 * t86
    t94 = t88 * t88
    t95 = t78 + t91
    t96 = t77 + t92
    t97 = t81 * t81
    t98 = t82 * t97
    t99 = t68 * (t73 + t93) + t72 + t69 * (t73 + t94) + t74 * t95 * t76
    t100 = t74 * t96 * t75 + t99 + t98
    t101 = np.abs(t32)
    t102 = 2.0 * (t68 * t86 + t69 * t88) + t90
    t103 = np.abs(t71 / t32) / t101 * t100
    t104 = t100 / t101 * np.abs(t71) * (t70 * t70)
    t105 = t102 * t102 * t103
    t106 = 6.0 * t73
    t107 = 6.0 * t74
    t108 = t68 * (6.0 * t93 + t106) + t69 * (6.0 * t94 + t106) + t107 * t96 * t75
    t109 = 6.0 * t83
    t110 = 3.0 * t74 * t79
    t111 = t86 + t91
    t112 = t88 + t92
    t113 = 8.0 * t83
    t114 = 4.0 * t74 * t79
    t115 = 3.0 * np.abs(t56)
    t116 = np.abs(t51) * (t113 * t69 + t114 + 4.0 * t85) + np.abs(t43)
    t117 = np.abs(t54) * (4.0 * t87 + t114 + t113 * t68) + np.abs(t49)
    t118 = t86 * (t109 * t69 + t110 + 3.0 * t85 + t111)
    t119 = t88 * (3.0 * t87 + t110 + t109 * t68 + t112)
    t120 = t97 * t97 * t82 + (t73 * t68 + t76 * t78 * t74) * t118
    t121 = t76 * (t86 * (t86 * t111 + t93) * t74 + t116) + np.abs(t55)
    t122 = t75 * (t88 * (t88 * t112 + t94) * t74 + t117) + t121
    t123 = t68 * (t93 * t93 + t115) + t122 + t69 * (t94 * t94 + t115)
    t124 = t72 * (t107 * t95 * t76 + t108 + 6.0 * t98) + t123
    t125 = t103 * ((t73 * t69 + t75 * t77 * t74) * t119 + t120 + t124) * 0.5 + 0.5
    t126 = (0.5 * t105 + t104) / np.abs(t36) * np.abs(1.0 / t36)
    t127 = (t33 * t34 * ((t67 - 0.5) / t32) * 0.5 + t35) / t36
    t128 = t126 * (t105 * t125 * 0.5 + t104)
    t129 = a > m
    t130 = a < -m
    t131 = np.where(t130, 1.0, np.where(t129, np.nan, 1.0))
    t132 = _refine(_by_quadrature8, t127, t128, a, m, sigma_e, sigma_v)
    t133 = np.where(t130, 1.0, np.where(t129, 0.0, 1.0)) * t131
    t134 = (np.isnan(t4 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t135 = np.where(t24 == 0.0, t133, t132)
    return np.where(t134 | (sigma_e < 0.0), np.nan, t135)


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0
    t2 = _u1 - a + t1
    t3 = t2 / sigma_v
    t4 = _density(t3)
    t5 = a + _u1 + t1
    t6 = t5 / sigma_v
    t7 = _cdf(-t6)
    t8 = _cdf(t3)
    t9 = _density(t6)
    t10 = np.abs(sigma_v)
    t11 = np.abs(a) + np.abs(_u1) + np.abs(theta) * np.abs(_u0)
    t12 = t10 * np.abs(t4) + t11 * np.abs(t7) + t11 * np.abs(t8)
    t13 = sigma_v * t4 + t5 * t7 + t2 * t8 - sigma_v * t9
    t14 = t10 * np.abs(t9) + t12
    t15 = _u1 + t1
    t16 = _refine(_by_quadrature9, t13, t14, a, sigma_v, theta, _u0, _u1)
    t17 = np.where(a < -t15, t5, np.where(a > t15, 0.0, t2))
    t18 = np.isnan(a + sigma_v + theta + _u0 + _u1) | (a < 0.0)
    t19 = np.where(sigma_v * sigma_v == 0.0, t17, t16)
    return np.where(t18 | (sigma_v < 0.0), np.nan, t19)


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = _cdf(-1.0 / t1 * a)
    t3 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    t4 = t3 | (sigma_u < 0.0)
    return [
        [np.where(t4, np.nan, theta * 2.0 * t2)],
        [np.where(t4, np.nan, 2.0 * t2)],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t2 | (sigma_u < 0.0), np.nan, 2.0 * _cdf(-1.0 / t1 * a))


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    t3 = np.sqrt(sigma_v * sigma_v + (t1 + 1.0) * t2)
    t4 = _density(a / t3)
    t5 = t4 / (t3 * t3 * t3)
    t6 = t4 / t3
    t7 = a * sigma_v
    t8 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    t9 = t8 | (sigma_u < 0.0)
    t10 = np.where(t9, np.nan, 0.0)
    return [
        [np.where(t9, np.nan, 2.0 * _cdf(-1.0 / t3 * a) + a * t1 * t2 * 2.0 * t5),
                np.where(t9, np.nan, -theta * 2.0 * t6), np.where(t9, np.nan,
                t7 * theta * 2.0 * t5), t10],
        [np.where(t9, np.nan, a * theta * t2 * 2.0 * t5), np.where(t9, np.nan, -2.0 * t6),
                np.where(t9, np.nan, t7 * 2.0 * t5), t10],
    ]
