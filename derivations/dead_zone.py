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
    return 0.3989422804014327 * np.exp(-z * z * 0.5)


def _cdf(z):
    """Standard normal distribution, accurate in both tails."""
    t1 = special.erfcx(0.7071067811865476 * np.abs(z))
    t2 = _density(z)
    t3 = 1.0 - 1.2533141373155003 * t1 * t2
    return np.where(z < 0.0, 1.2533141373155003 * t1 * t2, t3)


def _integrand1(w, p0, p1, p2):
    return (p0 * w + p2 + p1) * _density(w)


def _integrand2(w, p0, p1, p2):
    return (p0 * w + p1 + p2) * _density(w)


def _by_quadrature1(p0, p1, p2):
    t1 = _integrate(_integrand1, -np.inf, (-p0 - p1) / p2, p2, p1, p0)
    return t1 + _integrate(_integrand2, (p0 - p1) / p2, np.inf, p2, -p0, p1)


def _mass(a, b):
    """Standard normal probability of (a, b), mirrored into the lower tail."""
    return _cdf(-np.maximum(a, -b)) - _cdf(np.minimum(a, -b))


def _integrand3(w, p0, p1, p2, p3):
    return (p3 + p1 + p0 * w + p2) * _density(w)


def _integrand4(w, p0, p1, p2, p3):
    return (p2 + p1 + p0 * w + p3) * _density(w)


def _integrand5(w, p0, p1, p2, p3):
    t1 = p3 + p1 + p0 * w + p2
    return t1 * t1 * _density(w)


def _integrand6(w, p0, p1, p2, p3):
    t1 = p2 + p1 + p0 * w + p3
    return t1 * t1 * _density(w)


def _by_quadrature2(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = p1 - p0
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = p0 + p1
    t6 = np.where(t4, t5, np.where(t3, 0.0, t2))
    t7 = (p0 - p1) / p3
    t8 = _mass(t1, t7)
    t9 = _integrate(_integrand3, -np.inf, t1, p3, -t6, p1, p0)
    t10 = -t9 - _integrate(_integrand4, t7, np.inf, p3, -t6, -p0, p1) + t8 * t6
    t11 = t8 * np.where(t4, t5 * t5, np.where(t3, 0.0, t2 * t2))
    t12 = _integrate(_integrand5, -np.inf, t1, p3, -t6, p1, p0)
    t13 = _integrate(_integrand6, t7, np.inf, p3, -t6, -p0, p1)
    return p2 * p2 - t10 * t10 + t11 + t12 + t13


def _integrand7(w, p0, p1, p2, p3):
    t1 = p3 + p1 + p0 * w + p2
    return t1 * t1 * t1 * _density(w)


def _integrand8(w, p0, p1, p2, p3):
    t1 = p2 + p1 + p0 * w + p3
    return t1 * t1 * t1 * _density(w)


def _by_quadrature3(p0, p1, p2):
    t1 = (-p0 - p1) / p2
    t2 = p1 - p0
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = p0 + p1
    t6 = np.where(t4, t5, np.where(t3, 0.0, t2))
    t7 = (p0 - p1) / p2
    t8 = _mass(t1, t7)
    t9 = _integrate(_integrand3, -np.inf, t1, p2, -t6, p1, p0)
    t10 = -t9 - _integrate(_integrand4, t7, np.inf, p2, -t6, -p0, p1) + t8 * t6
    t11 = np.where(t4, t5 * t5, np.where(t3, 0.0, t2 * t2))
    t12 = 3.0 * _integrate(_integrand5, -np.inf, t1, p2, -t6, p1, p0)
    t13 = 3.0 * _integrate(_integrand6, t7, np.inf, p2, -t6, -p0, p1) + t12
    t14 = t10 * (3.0 * t8 * t11 + t13) - t10 * t10 * t10 * 2.0 - t8 * t11 * t6
    t15 = t14 + _integrate(_integrand7, -np.inf, t1, p2, -t6, p1, p0)
    return t15 + _integrate(_integrand8, t7, np.inf, p2, -t6, -p0, p1)


def _integrand9(w, p0, p1, p2, p3):
    t1 = p3 + p1 + p0 * w + p2
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _integrand10(w, p0, p1, p2, p3):
    t1 = p2 + p1 + p0 * w + p3
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _by_quadrature4(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = p1 - p0
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = p0 + p1
    t6 = np.where(t4, t5, np.where(t3, 0.0, t2))
    t7 = (p0 - p1) / p3
    t8 = _mass(t1, t7)
    t9 = _integrate(_integrand3, -np.inf, t1, p3, -t6, p1, p0)
    t10 = -t9 - _integrate(_integrand4, t7, np.inf, p3, -t6, -p0, p1) + t8 * t6
    t11 = t10 * t10
    t12 = p2 * p2
    t13 = 6.0 * _integrate(_integrand5, -np.inf, t1, p3, -t6, p1, p0)
    t14 = 6.0 * _integrate(_integrand6, t7, np.inf, p3, -t6, -p0, p1)
    t15 = t2 * t2
    t16 = t5 * t5
    t17 = np.where(t4, t16, np.where(t3, 0.0, t15))
    t18 = 6.0 * t8 * t17
    t19 = 4.0 * _integrate(_integrand7, -np.inf, t1, p3, -t6, p1, p0)
    t20 = 4.0 * _integrate(_integrand8, t7, np.inf, p3, -t6, -p0, p1) + t19
    t21 = t12 * t12 * 3.0 - t11 * t11 * 3.0 + t12 * (t13 - 6.0 * t11 + t14 + t18)
    t22 = t11 * (t13 + t14 + t18) + t21 + t10 * (t20 - 4.0 * t8 * t17 * t6)
    t23 = t8 * np.where(t4, t16 * t16, np.where(t3, 0.0, t15 * t15)) + t22
    t24 = t23 + _integrate(_integrand9, -np.inf, t1, p3, -t6, p1, p0)
    return t24 + _integrate(_integrand10, t7, np.inf, p3, -t6, -p0, p1)


def _integrand11(w):
    return _density(w)


def _integrand12(w, p0):
    return p0 * _density(w)


def _integrand13(w, p0, p1, p2, p3, p4):
    return p4 * (p3 + p2 + p1 + 2.0 * p0 * w) * _density(w)


def _integrand14(w, p0, p1, p2, p3, p4):
    return p4 * (p3 + p2 + p1 + 2.0 * p0 * w) * _density(w)


def _by_quadrature5(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = (p0 - p1) / p3
    t3 = _integrate(_integrand11, -np.inf, t1, )
    t4 = t3 + _integrate(_integrand11, t2, np.inf, )
    t5 = p1 - p0
    t6 = p0 > p1
    t7 = p0 < -p1
    t8 = p0 + p1
    t9 = np.where(t7, t8, np.where(t6, 0.0, t5))
    t10 = _integrate(_integrand3, -np.inf, t1, p3, -t9, p1, p0)
    t11 = _integrate(_integrand4, t2, np.inf, p3, -t9, -p0, p1)
    t12 = _mass(t1, t2)
    t13 = -t10 - t11 + t12 * t9
    t14 = np.where(t7, t8 * t8, np.where(t6, 0.0, t5 * t5))
    t15 = _integrate(_integrand5, -np.inf, t1, p3, -t9, p1, p0)
    t16 = _integrate(_integrand6, t2, np.inf, p3, -t9, -p0, p1)
    t17 = p2 * p2 - t13 * t13 + t12 * t14 + t15 + t16
    t18 = _density(t8 / p3) / p3
    t19 = _density(t2) / p3
    t20 = t18 - t19
    t21 = 2.0 * p0
    t22 = 2.0 * p1
    t23 = 2.0 * p0
    t24 = np.where(t7, 1.0, np.where(t6, 0.0, 1.0))
    t25 = 1.0 - t24
    t26 = _integrate(_integrand12, -np.inf, t1, t25)
    t27 = -t26 - _integrate(_integrand12, t2, np.inf, t25) + t20 * t9 + t12 * t24
    t28 = 2.0 * t9
    t29 = t20 * t14 + t12 * np.where(t7, t23 + t22, np.where(t6, 0.0, t22 - t21))
    t30 = (-2.0 * t10 - 2.0 * t11 + 2.0 * t12 * t9) * (t9 * t19 + t27 - t9 * t18)
    t31 = _integrate(_integrand13, t2, np.inf, p3, t22, -t28, -t21, t25)
    t32 = _integrate(_integrand14, -np.inf, t1, p3, t22, t23, -t28, t25)
    t33 = (t29 - t30 + t14 * t19 - t14 * t18 + t31 + t32) / t17
    return t4 / t17 * t4 + 0.5 * t33 * t33


def _by_quadrature6(p0, p1, p2, p3):
    t1 = p2 * p2
    t2 = (-p0 - p1) / p3
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = p0 + p1
    t7 = np.where(t5, t6, np.where(t4, 0.0, t3))
    t8 = (p0 - p1) / p3
    t9 = _mass(t2, t8)
    t10 = _integrate(_integrand3, -np.inf, t2, p3, -t7, p1, p0)
    t11 = -t10 - _integrate(_integrand4, t8, np.inf, p3, -t7, -p0, p1) + t9 * t7
    t12 = t11 * t11
    t13 = t3 * t3
    t14 = t6 * t6
    t15 = np.where(t5, t14, np.where(t4, 0.0, t13))
    t16 = _integrate(_integrand5, -np.inf, t2, p3, -t7, p1, p0)
    t17 = _integrate(_integrand6, t8, np.inf, p3, -t7, -p0, p1)
    t18 = t1 - t12 + t9 * t15 + t16 + t17
    t19 = 6.0 * t16
    t20 = 6.0 * t17
    t21 = 6.0 * t9 * t15
    t22 = 4.0 * _integrate(_integrand7, -np.inf, t2, p3, -t7, p1, p0)
    t23 = 4.0 * _integrate(_integrand8, t8, np.inf, p3, -t7, -p0, p1) + t22
    t24 = t1 * t1 * 3.0 - t12 * t12 * 3.0 + t1 * (t19 - 6.0 * t12 + t20 + t21)
    t25 = t12 * (t19 + t20 + t21) + t24 + t11 * (t23 - 4.0 * t9 * t15 * t7)
    t26 = t9 * np.where(t5, t14 * t14, np.where(t4, 0.0, t13 * t13)) + t25
    t27 = t26 + _integrate(_integrand9, -np.inf, t2, p3, -t7, p1, p0)
    t28 = (t27 + _integrate(_integrand10, t8, np.inf, p3, -t7, -p0, p1)) / t18
    return 0.5 / t18 * t28 - 0.5


def _by_quadrature7(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = (p0 - p1) / p3
    t3 = _integrate(_integrand11, -np.inf, t1, )
    t4 = t3 + _integrate(_integrand11, t2, np.inf, )
    t5 = p2 * p2
    t6 = p1 - p0
    t7 = p0 > p1
    t8 = p0 < -p1
    t9 = p0 + p1
    t10 = np.where(t8, t9, np.where(t7, 0.0, t6))
    t11 = _integrate(_integrand3, -np.inf, t1, p3, -t10, p1, p0)
    t12 = _integrate(_integrand4, t2, np.inf, p3, -t10, -p0, p1)
    t13 = _mass(t1, t2)
    t14 = -t11 - t12 + t13 * t10
    t15 = t14 * t14
    t16 = t6 * t6
    t17 = t9 * t9
    t18 = np.where(t8, t17, np.where(t7, 0.0, t16))
    t19 = _integrate(_integrand5, -np.inf, t1, p3, -t10, p1, p0)
    t20 = _integrate(_integrand6, t2, np.inf, p3, -t10, -p0, p1)
    t21 = t5 - t15 + t13 * t18 + t19 + t20
    t22 = t4 / t21
    t23 = t4 * t22
    t24 = _density(t9 / p3) / p3
    t25 = _density(t2) / p3
    t26 = t24 - t25
    t27 = 2.0 * p0
    t28 = 2.0 * p1
    t29 = 2.0 * p0
    t30 = np.where(t8, 1.0, np.where(t7, 0.0, 1.0))
    t31 = 1.0 - t30
    t32 = _integrate(_integrand12, -np.inf, t1, t31)
    t33 = -t32 - _integrate(_integrand12, t2, np.inf, t31) + t26 * t10 + t13 * t30
    t34 = -2.0 * t11 - 2.0 * t12 + 2.0 * t13 * t10
    t35 = 2.0 * t10
    t36 = t26 * t18 + t13 * np.where(t8, t29 + t28, np.where(t7, 0.0, t28 - t27))
    t37 = t36 - t34 * (t10 * t25 + t33 - t10 * t24) + t18 * t25 - t18 * t24
    t38 = t37 + _integrate(_integrand13, t2, np.inf, p3, t28, -t35, -t27, t31)
    t39 = t38 + _integrate(_integrand14, -np.inf, t1, p3, t28, t29, -t35, t31)
    t40 = t39 / t21
    t41 = 6.0 * t19
    t42 = 6.0 * t20
    t43 = 6.0 * t13 * t18
    t44 = _integrate(_integrand7, -np.inf, t1, p3, -t10, p1, p0)
    t45 = _integrate(_integrand8, t2, np.inf, p3, -t10, -p0, p1)
    t46 = t5 * t5 * 3.0 - t15 * t15 * 3.0 + t5 * (t41 - 6.0 * t15 + t42 + t43)
    t47 = t14 * (4.0 * t44 + 4.0 * t45 - 4.0 * t13 * t18 * t10)
    t48 = t13 * np.where(t8, t17 * t17, np.where(t7, 0.0, t16 * t16))
    t49 = _integrate(_integrand9, -np.inf, t1, p3, -t10, p1, p0)
    t50 = _integrate(_integrand10, t2, np.inf, p3, -t10, -p0, p1)
    t51 = (t15 * (t41 + t42 + t43) + t46 + t47 + t48 + t49 + t50) / t21
    t52 = t14 * (3.0 * t19 + 3.0 * t20 + 3.0 * t13 * t18) - t15 * t14 * 2.0
    t53 = 0.5 * t39 * ((0.5 / t21 * t51 - 0.5) / t21) * t40 + t23
    t54 = (t52 - t13 * t18 * t10 + t44 + t45) / t21 * t40 * t22 + t53
    return t54 / (0.5 * t40 * t40 + t23)


def _by_quadrature8(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = (p0 - p1) / p3
    t3 = _integrate(_integrand11, -np.inf, t1, )
    t4 = t3 + _integrate(_integrand11, t2, np.inf, )
    t5 = p2 * p2
    t6 = p1 - p0
    t7 = p0 > p1
    t8 = p0 < -p1
    t9 = p0 + p1
    t10 = np.where(t8, t9, np.where(t7, 0.0, t6))
    t11 = _integrate(_integrand3, -np.inf, t1, p3, -t10, p1, p0)
    t12 = _integrate(_integrand4, t2, np.inf, p3, -t10, -p0, p1)
    t13 = _mass(t1, t2)
    t14 = -t11 - t12 + t13 * t10
    t15 = t14 * t14
    t16 = t6 * t6
    t17 = t9 * t9
    t18 = np.where(t8, t17, np.where(t7, 0.0, t16))
    t19 = _integrate(_integrand5, -np.inf, t1, p3, -t10, p1, p0)
    t20 = _integrate(_integrand6, t2, np.inf, p3, -t10, -p0, p1)
    t21 = t5 - t15 + t13 * t18 + t19 + t20
    t22 = t4 / t21 * t4
    t23 = _density(t9 / p3) / p3
    t24 = _density(t2) / p3
    t25 = t23 - t24
    t26 = 2.0 * p0
    t27 = 2.0 * p1
    t28 = 2.0 * p0
    t29 = np.where(t8, 1.0, np.where(t7, 0.0, 1.0))
    t30 = 1.0 - t29
    t31 = _integrate(_integrand12, -np.inf, t1, t30)
    t32 = -t31 - _integrate(_integrand12, t2, np.inf, t30) + t25 * t10 + t13 * t29
    t33 = -2.0 * t11 - 2.0 * t12 + 2.0 * t13 * t10
    t34 = 2.0 * t10
    t35 = t25 * t18 + t13 * np.where(t8, t28 + t27, np.where(t7, 0.0, t27 - t26))
    t36 = t35 - t33 * (t10 * t24 + t32 - t10 * t23) + t18 * t24 - t18 * t23
    t37 = t36 + _integrate(_integrand13, t2, np.inf, p3, t27, -t34, -t26, t30)
    t38 = t37 + _integrate(_integrand14, -np.inf, t1, p3, t27, t28, -t34, t30)
    t39 = t38 / t21
    t40 = 6.0 * t19
    t41 = 6.0 * t20
    t42 = 6.0 * t13 * t18
    t43 = 4.0 * _integrate(_integrand7, -np.inf, t1, p3, -t10, p1, p0)
    t44 = 4.0 * _integrate(_integrand8, t2, np.inf, p3, -t10, -p0, p1) + t43
    t45 = t5 * t5 * 3.0 - t15 * t15 * 3.0 + t5 * (t40 - 6.0 * t15 + t41 + t42)
    t46 = t15 * (t40 + t41 + t42) + t45 + t14 * (t44 - 4.0 * t13 * t18 * t10)
    t47 = t13 * np.where(t8, t17 * t17, np.where(t7, 0.0, t16 * t16)) + t46
    t48 = t47 + _integrate(_integrand9, -np.inf, t1, p3, -t10, p1, p0)
    t49 = (t48 + _integrate(_integrand10, t2, np.inf, p3, -t10, -p0, p1)) / t21
    t50 = 0.5 * t38 * ((0.5 / t21 * t49 - 0.5) / t21) * t39 + t22
    return t50 / (0.5 * t39 * t39 + t22)


def _integrand15(w, p0, p1, p2, p3):
    return (p3 + p1 + p0 + p2 * w) * _density(w)


def _integrand16(w, p0, p1, p2, p3):
    return (p3 + p1 + p0 + p2 * w) * _density(w)


def _by_quadrature9(p0, p1, p2, p3, p4):
    t1 = p2 * p3
    t2 = p2 * p3
    t3 = _integrate(_integrand15, -np.inf, (-p0 - p4 - t1) / p1, p4, t2, p1, p0)
    t4 = _integrate(_integrand16, (p0 - p4 - t1) / p1, np.inf, p4, t2, p1, -p0)
    return t3 + t4


@_form
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    t1 = _density((a - m) / sigma_v)
    t2 = a + m
    t3 = _cdf((-a - m) / sigma_v)
    t4 = m - a
    t5 = _cdf(t4 / sigma_v)
    t6 = _density(t2 / sigma_v)
    t7 = np.abs(sigma_v)
    t8 = t7 * np.abs(t1) + np.abs(t2) * np.abs(t3) + np.abs(t4) * np.abs(t5)
    t9 = sigma_v * t1 + t2 * t3 + t4 * t5 - sigma_v * t6
    t10 = _refine(_by_quadrature1, t9, t7 * np.abs(t6) + t8, a, m, sigma_v)
    t11 = np.where(a < -m, t2, np.where(a > m, 0.0, t4))
    t12 = (np.isnan(t2 + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t12, np.nan, np.where(sigma_v * sigma_v == 0.0, t11, t10))


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = m - a
    t4 = _cdf(t3 / sigma_v)
    t5 = -a - m
    t6 = t5 / sigma_v
    t7 = _cdf(t6)
    t8 = a + m
    t9 = _density(t8 / sigma_v)
    t10 = a - m
    t11 = t10 / sigma_v
    t12 = _density(t11)
    t13 = sigma_v * t9 - sigma_v * t12
    t14 = t13 - t8 * t7 - t3 * t4
    t15 = _mass(t6, t11)
    t16 = t13 - t10 * t15 - 2.0 * a * t7
    t17 = t13 - t5 * t15 + 2.0 * a * t4
    t18 = 2.0 * sigma_v * t12
    t19 = 2.0 * sigma_v * t9
    t20 = t2 * t4 + t1 + t2 * t7 + t14 * t14 * t15 + t16 * t16 * t4
    t21 = sigma_v * (-4.0 * a * t7 - t18 - 2.0 * t10 * t15 + t19) * t12
    t22 = t17 * t17 * t7 + t20 + sigma_v * t10 * t12 + t21 - sigma_v * t5 * t9
    t23 = np.abs(t2)
    t24 = np.abs(t4)
    t25 = np.abs(t7)
    t26 = np.abs(sigma_v)
    t27 = np.abs(t9)
    t28 = np.abs(t12)
    t29 = t26 * t27 + t26 * t28
    t30 = np.abs(t8) * t25 + t29 + np.abs(t3) * t24
    t31 = np.abs(t15)
    t32 = np.abs(t10)
    t33 = np.abs(a)
    t34 = 2.0 * t33
    t35 = t32 * t31 + t29 + t34 * t25
    t36 = np.abs(t5)
    t37 = t36 * t31 + t29 + t34 * t24
    t38 = 4.0 * t33
    t39 = 2.0 * t26
    t40 = t39 * t28
    t41 = t39 * t27
    t42 = t23 * t24 + np.abs(t1) + t23 * t25 + t30 * t30 * t31 + t35 * t35 * t24
    t43 = t26 * (t38 * t25 + t40 + 2.0 * t32 * t31 + t41) * t28
    t44 = t37 * t37 * t25 + t42 + t26 * t32 * t28 + t43 + t26 * t36 * t27
    t45 = t22 - sigma_v * (-2.0 * t5 * t15 - t18 + t19 + 4.0 * a * t4) * t9
    t46 = t26 * (2.0 * t36 * t31 + t40 + t41 + t38 * t24) * t27 + t44
    t47 = _refine(_by_quadrature2, t45, t46, a, m, sigma_e, sigma_v)
    t48 = (np.isnan(t8 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t48 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, t1, t47))


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = a + m
    t2 = _density(t1 / sigma_v)
    t3 = a - m
    t4 = t3 / sigma_v
    t5 = _density(t4)
    t6 = -a - m
    t7 = t6 / sigma_v
    t8 = _cdf(t7)
    t9 = m - a
    t10 = _cdf(t9 / sigma_v)
    t11 = sigma_v * t2 - sigma_v * t5
    t12 = t11 - t1 * t8 - t9 * t10
    t13 = _mass(t7, t4)
    t14 = t11 - t3 * t13 - 2.0 * a * t8
    t15 = t14 * t14
    t16 = t11 - t6 * t13 + 2.0 * a * t10
    t17 = t16 * t16
    t18 = sigma_v * sigma_v
    t19 = t18 * sigma_v * 2.0
    t20 = t3 * t3 * sigma_v + t19
    t21 = 3.0 * sigma_v * t5
    t22 = 3.0 * sigma_v * t2
    t23 = -6.0 * a * t8 - t21 - 3.0 * t3 * t13 + t22
    t24 = -3.0 * t6 * t13 - t21 + t22 + 6.0 * a * t10
    t25 = t6 * t6 * sigma_v + t19
    t26 = 2.0 * sigma_v * t5
    t27 = 2.0 * sigma_v * t2
    t28 = sigma_v * (t14 * (-4.0 * a * t8 - t26 - 2.0 * t3 * t13 + t27) + t15)
    t29 = sigma_v * (t16 * (-2.0 * t6 * t13 - t26 + t27 + 4.0 * a * t10) + t17)
    t30 = t12 * t12 * t12 * t13 + t15 * t14 * t10 + t17 * t16 * t8 + t20 * t5
    t31 = (t18 * t10 + sigma_v * t3 * t5) * t23 + t30
    t32 = (t18 * t8 - sigma_v * t6 * t2) * t24 + t31 - t25 * t2 + t28 * t5
    t33 = np.abs(sigma_v)
    t34 = np.abs(t2)
    t35 = np.abs(t5)
    t36 = np.abs(t8)
    t37 = np.abs(t10)
    t38 = t33 * t34 + t33 * t35
    t39 = np.abs(t1) * t36 + t38 + np.abs(t9) * t37
    t40 = np.abs(t13)
    t41 = np.abs(t3)
    t42 = np.abs(a)
    t43 = 2.0 * t42
    t44 = t41 * t40 + t38 + t43 * t36
    t45 = t44 * t44
    t46 = np.abs(t6)
    t47 = t46 * t40 + t38 + t43 * t37
    t48 = t47 * t47
    t49 = np.abs(t18)
    t50 = 6.0 * t42
    t51 = 3.0 * t33
    t52 = t51 * t35
    t53 = t51 * t34
    t54 = t50 * t36 + t52 + 3.0 * t41 * t40 + t53
    t55 = 3.0 * t46 * t40 + t52 + t53 + t50 * t37
    t56 = 4.0 * t42
    t57 = 2.0 * t33
    t58 = t57 * t35
    t59 = t57 * t34
    t60 = t39 * t39 * t39 * t40 + t45 * t44 * t37 + t48 * t47 * t36
    t61 = np.abs(t20) * t35 + t60 + (t49 * t37 + t33 * t41 * t35) * t54
    t62 = t33 * (t44 * (t56 * t36 + t58 + 2.0 * t41 * t40 + t59) + t45) * t35
    t63 = (t49 * t36 + t33 * t46 * t34) * t55 + t61 + np.abs(t25) * t34 + t62
    t64 = t33 * (t47 * (2.0 * t46 * t40 + t58 + t59 + t56 * t37) + t48) * t34
    t65 = _refine(_by_quadrature3, t32 - t29 * t2, t63 + t64, a, m, sigma_v)
    t66 = (np.isnan(t1 + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t66, np.nan, np.where(t18 == 0.0, 0.0, t65))


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = t1 * t1 * 3.0
    t3 = sigma_v * sigma_v
    t4 = m - a
    t5 = _cdf(t4 / sigma_v)
    t6 = 6.0 * t3
    t7 = -a - m
    t8 = t7 / sigma_v
    t9 = _cdf(t8)
    t10 = a + m
    t11 = _density(t10 / sigma_v)
    t12 = a - m
    t13 = t12 / sigma_v
    t14 = _density(t13)
    t15 = sigma_v * t11 - sigma_v * t14
    t16 = t15 - t10 * t9 - t4 * t5
    t17 = _mass(t8, t13)
    t18 = t16 * t16
    t19 = t15 - t12 * t17 - 2.0 * a * t9
    t20 = t19 * t19
    t21 = t15 - t7 * t17 + 2.0 * a * t5
    t22 = t21 * t21
    t23 = 6.0 * sigma_v
    t24 = 2.0 * sigma_v * t14
    t25 = 2.0 * sigma_v * t11
    t26 = -2.0 * t7 * t17 - t24 + t25 + 4.0 * a * t5
    t27 = 6.0 * sigma_v
    t28 = -4.0 * a * t9 - t24 - 2.0 * t12 * t17 + t25
    t29 = t6 * t5 + t6 * t9 + 6.0 * t18 * t17 + 6.0 * t20 * t5 + 6.0 * t22 * t9
    t30 = t29 - t23 * t7 * t11 - t23 * t26 * t11 + t27 * t12 * t14
    t31 = t12 * t12
    t32 = t3 * sigma_v
    t33 = 3.0 * t32
    t34 = t31 * t12 * sigma_v + t33 * t12
    t35 = 3.0 * sigma_v * t14
    t36 = 3.0 * sigma_v * t11
    t37 = t19 * t28
    t38 = t19 * (-6.0 * a * t9 - t35 - 3.0 * t12 * t17 + t36) + t20 + t37
    t39 = t21 * t26
    t40 = t21 * (-3.0 * t7 * t17 - t35 + t36 + 6.0 * a * t5) + t22 + t39
    t41 = t7 * t7
    t42 = t41 * t7 * sigma_v + t33 * t7
    t43 = t3 * t3
    t44 = 3.0 * t43
    t45 = 2.0 * t32
    t46 = sigma_v * t31 + t45
    t47 = 4.0 * sigma_v * t14
    t48 = 4.0 * sigma_v * t11
    t49 = sigma_v * t41 + t45
    t50 = t1 * (t27 * t28 * t14 + t30) + t2 + t18 * t18 * t17 + t20 * t20 * t5
    t51 = t22 * t22 * t9 + t50 + t34 * t14 + (t3 * t5 + sigma_v * t12 * t14) * t38
    t52 = (t3 * t9 - sigma_v * t7 * t11) * t40 + t51 - t42 * t11 + t44 * t5
    t53 = t44 * t9 + t52 + sigma_v * (t20 * t19 + (t20 + t37) * t19) * t14
    t54 = t46 * (-8.0 * a * t9 - t47 - 4.0 * t12 * t17 + t48) * t14 + t53
    t55 = t49 * (-4.0 * t7 * t17 - t47 + t48 + 8.0 * a * t5) * t11
    t56 = np.abs(t3)
    t57 = np.abs(t5)
    t58 = 6.0 * t56
    t59 = np.abs(t9)
    t60 = np.abs(sigma_v)
    t61 = np.abs(t11)
    t62 = np.abs(t14)
    t63 = t60 * t61 + t60 * t62
    t64 = np.abs(t10) * t59 + t63 + np.abs(t4) * t57
    t65 = np.abs(t17)
    t66 = t64 * t64
    t67 = np.abs(t12)
    t68 = np.abs(a)
    t69 = 2.0 * t68
    t70 = t67 * t65 + t63 + t69 * t59
    t71 = t70 * t70
    t72 = np.abs(t7)
    t73 = t72 * t65 + t63 + t69 * t57
    t74 = t73 * t73
    t75 = 6.0 * t60
    t76 = 2.0 * t60
    t77 = t76 * t62
    t78 = t76 * t61
    t79 = 4.0 * t68
    t80 = 2.0 * t72 * t65 + t77 + t78 + t79 * t57
    t81 = t79 * t59 + t77 + 2.0 * t67 * t65 + t78
    t82 = t58 * t57 + t58 * t59 + 6.0 * t66 * t65 + 6.0 * t71 * t57
    t83 = 6.0 * t74 * t59 + t82 + t75 * t72 * t61 + t75 * t80 * t61
    t84 = 6.0 * t68
    t85 = 3.0 * t60
    t86 = t85 * t62
    t87 = t85 * t61
    t88 = t70 * t81
    t89 = t70 * (t84 * t59 + t86 + 3.0 * t67 * t65 + t87) + t71 + t88
    t90 = t73 * t80
    t91 = t73 * (3.0 * t72 * t65 + t86 + t87 + t84 * t57) + t74 + t90
    t92 = 3.0 * np.abs(t43)
    t93 = 8.0 * t68
    t94 = 4.0 * t60
    t95 = t94 * t62
    t96 = t94 * t61
    t97 = np.abs(t1) * (t75 * t67 * t62 + t83 + t75 * t81 * t62) + np.abs(t2)
    t98 = t66 * t66 * t65 + t97 + t71 * t71 * t57 + t74 * t74 * t59
    t99 = np.abs(t34) * t62 + t98 + (t56 * t57 + t60 * t67 * t62) * t89
    t100 = (t56 * t59 + t60 * t72 * t61) * t91 + t99 + np.abs(t42) * t61
    t101 = t60 * (t71 * t70 + (t71 + t88) * t70) * t62
    t102 = np.abs(t46) * (t93 * t59 + t95 + 4.0 * t67 * t65 + t96) * t62
    t103 = t60 * (t74 * t73 + (t74 + t90) * t73) * t61
    t104 = np.abs(t49) * (4.0 * t72 * t65 + t95 + t96 + t93 * t57) * t61
    t105 = t54 - sigma_v * (t22 * t21 + (t22 + t39) * t21) * t11 - t55
    t106 = t92 * t57 + t100 + t92 * t59 + t101 + t102 + t103 + t104
    t107 = _refine(_by_quadrature4, t105, t106, a, m, sigma_e, sigma_v)
    t108 = (np.isnan(t10 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t108 | (sigma_e < 0.0), np.nan, np.where(t3 == 0.0, t2, t107))


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = m - a
    t2 = _cdf(t1 / sigma_v)
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = _cdf(t4)
    t6 = t2 + t5
    t7 = sigma_e * sigma_e
    t8 = sigma_v * sigma_v
    t9 = a + m
    t10 = _density(t9 / sigma_v)
    t11 = a - m
    t12 = t11 / sigma_v
    t13 = _density(t12)
    t14 = sigma_v * t10 - sigma_v * t13
    t15 = t14 - t9 * t5 - t1 * t2
    t16 = _mass(t4, t12)
    t17 = t14 - t11 * t16 - 2.0 * a * t5
    t18 = t14 - t3 * t16 + 2.0 * a * t2
    t19 = 2.0 * sigma_v
    t20 = t19 * t13
    t21 = 2.0 * sigma_v
    t22 = t21 * t10
    t23 = t8 * t2 + t7 + t8 * t5 + t15 * t15 * t16 + t17 * t17 * t2
    t24 = sigma_v * (-4.0 * a * t5 - t20 - 2.0 * t11 * t16 + t22) * t13
    t25 = t18 * t18 * t5 + t23 + sigma_v * t11 * t13 + t24 - sigma_v * t3 * t10
    t26 = t25 - sigma_v * (-2.0 * t3 * t16 - t20 + t22 + 4.0 * a * t2) * t10
    t27 = (t21 * t13 - t19 * t10 + 2.0 * t17 * t2 + 2.0 * t18 * t5) / t26
    t28 = np.abs(t2)
    t29 = np.abs(t5)
    t30 = t28 + t29
    t31 = 1.0 / t26
    t32 = np.abs(t8)
    t33 = np.abs(sigma_v)
    t34 = np.abs(t10)
    t35 = np.abs(t13)
    t36 = t33 * t34 + t33 * t35
    t37 = np.abs(t9) * t29 + t36 + np.abs(t1) * t28
    t38 = np.abs(t16)
    t39 = np.abs(t11)
    t40 = np.abs(a)
    t41 = 2.0 * t40
    t42 = t39 * t38 + t36 + t41 * t29
    t43 = np.abs(t3)
    t44 = t43 * t38 + t36 + t41 * t28
    t45 = 4.0 * t40
    t46 = 2.0 * t33
    t47 = t46 * t35
    t48 = t46 * t34
    t49 = t32 * t28 + np.abs(t7) + t32 * t29 + t37 * t37 * t38 + t42 * t42 * t28
    t50 = t33 * (t45 * t29 + t47 + 2.0 * t39 * t38 + t48) * t35
    t51 = t44 * t44 * t29 + t49 + t33 * t39 * t35 + t50 + t33 * t43 * t34
    t52 = t33 * (2.0 * t43 * t38 + t47 + t48 + t45 * t28) * t34 + t51
    t53 = t52 / np.abs(t26)
    t54 = t48 + t47 + 2.0 * t42 * t28 + 2.0 * t44 * t29
    t55 = t54 * t54 * 0.5 * (np.abs(t31 / t26) * t53)
    t56 = t30 * t30 * (np.abs(t31) * t53) + t55
    t57 = t6 / t26 * t6 + 0.5 * t27 * t27
    t58 = _refine(_by_quadrature5, t57, t56, a, m, sigma_e, sigma_v)
    t59 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0)) / t7
    t60 = (np.isnan(t9 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t60 | (sigma_e < 0.0), np.nan, np.where(t8 == 0.0, t59, t58))


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0))
    t3 = t2 / (sigma_e * sigma_e + t1 * t2)
    t4 = (np.isnan(a + m + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t4 | (sigma_e < 0.0), np.nan, np.where(t1 == 0.0, t3, t3))


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0))
    t3 = t2 / (sigma_e * sigma_e + t1 * t2)
    t4 = (np.isnan(a + m + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t4 | (sigma_e < 0.0), np.nan, np.where(t1 == 0.0, t3, t3))


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = m - a
    t4 = _cdf(t3 / sigma_v)
    t5 = t2 * t4
    t6 = -a - m
    t7 = t6 / sigma_v
    t8 = _cdf(t7)
    t9 = t2 * t8
    t10 = a + m
    t11 = _density(t10 / sigma_v)
    t12 = a - m
    t13 = t12 / sigma_v
    t14 = _density(t13)
    t15 = sigma_v * t11 - sigma_v * t14
    t16 = t15 - t10 * t8 - t3 * t4
    t17 = _mass(t7, t13)
    t18 = t16 * t16
    t19 = t15 - t12 * t17 - 2.0 * a * t8
    t20 = t19 * t19
    t21 = t15 - t6 * t17 + 2.0 * a * t4
    t22 = t21 * t21
    t23 = sigma_v * t12 * t14
    t24 = 2.0 * sigma_v * t14
    t25 = 2.0 * sigma_v * t11
    t26 = -4.0 * a * t8 - t24 - 2.0 * t12 * t17 + t25
    t27 = sigma_v * t6 * t11
    t28 = -2.0 * t6 * t17 - t24 + t25 + 4.0 * a * t4
    t29 = t1 + t5 + t9 + t18 * t17 + t20 * t4 + t22 * t8 + t23
    t30 = sigma_v * t26 * t14 + t29 - t27 - sigma_v * t28 * t11
    t31 = t1 * t1 * 3.0
    t32 = 6.0 * t2
    t33 = 6.0 * sigma_v
    t34 = 6.0 * sigma_v
    t35 = t32 * t4 + t32 * t8 + 6.0 * t18 * t17 + 6.0 * t20 * t4 + 6.0 * t22 * t8
    t36 = t35 - t33 * t6 * t11 - t33 * t28 * t11 + t34 * t12 * t14
    t37 = t12 * t12
    t38 = t2 * sigma_v
    t39 = 3.0 * t38
    t40 = t37 * t12 * sigma_v + t39 * t12
    t41 = 3.0 * sigma_v * t14
    t42 = 3.0 * sigma_v * t11
    t43 = t19 * t26
    t44 = t19 * (-6.0 * a * t8 - t41 - 3.0 * t12 * t17 + t42) + t20 + t43
    t45 = t21 * t28
    t46 = t21 * (-3.0 * t6 * t17 - t41 + t42 + 6.0 * a * t4) + t22 + t45
    t47 = t6 * t6
    t48 = t47 * t6 * sigma_v + t39 * t6
    t49 = t2 * t2
    t50 = 3.0 * t49
    t51 = 2.0 * t38
    t52 = sigma_v * t37 + t51
    t53 = 4.0 * sigma_v * t14
    t54 = 4.0 * sigma_v * t11
    t55 = sigma_v * t47 + t51
    t56 = t1 * (t34 * t26 * t14 + t36) + t31 + t18 * t18 * t17 + t20 * t20 * t4
    t57 = t22 * t22 * t8 + t56 + t40 * t14 + (t5 + t23) * t44 + (t9 - t27) * t46
    t58 = sigma_v * (t20 * t19 + (t20 + t43) * t19) * t14
    t59 = t52 * (-8.0 * a * t8 - t53 - 4.0 * t12 * t17 + t54) * t14
    t60 = t57 - t48 * t11 + t50 * t4 + t50 * t8 + t58 + t59
    t61 = t55 * (-4.0 * t6 * t17 - t53 + t54 + 8.0 * a * t4) * t11
    t62 = (t60 - sigma_v * (t22 * t21 + (t22 + t45) * t21) * t11 - t61) / t30
    t63 = np.abs(t1)
    t64 = np.abs(t2)
    t65 = np.abs(t4)
    t66 = t64 * t65
    t67 = np.abs(t8)
    t68 = t64 * t67
    t69 = np.abs(sigma_v)
    t70 = np.abs(t11)
    t71 = np.abs(t14)
    t72 = t69 * t70 + t69 * t71
    t73 = np.abs(t10) * t67 + t72 + np.abs(t3) * t65
    t74 = np.abs(t17)
    t75 = t73 * t73
    t76 = np.abs(t12)
    t77 = np.abs(a)
    t78 = 2.0 * t77
    t79 = t76 * t74 + t72 + t78 * t67
    t80 = t79 * t79
    t81 = np.abs(t6)
    t82 = t81 * t74 + t72 + t78 * t65
    t83 = t82 * t82
    t84 = t69 * t76 * t71
    t85 = 4.0 * t77
    t86 = 2.0 * t69
    t87 = t86 * t71
    t88 = t86 * t70
    t89 = t85 * t67 + t87 + 2.0 * t76 * t74 + t88
    t90 = t69 * t81 * t70
    t91 = 2.0 * t81 * t74 + t87 + t88 + t85 * t65
    t92 = t63 + t66 + t68 + t75 * t74 + t80 * t65 + t83 * t67 + t84
    t93 = (t69 * t89 * t71 + t92 + t90 + t69 * t91 * t70) / np.abs(t30)
    t94 = 6.0 * t64
    t95 = 6.0 * t69
    t96 = t94 * t65 + t94 * t67 + 6.0 * t75 * t74 + 6.0 * t80 * t65
    t97 = 6.0 * t83 * t67 + t96 + t95 * t81 * t70 + t95 * t91 * t70
    t98 = 6.0 * t77
    t99 = 3.0 * t69
    t100 = t99 * t71
    t101 = t99 * t70
    t102 = t79 * t89
    t103 = t79 * (t98 * t67 + t100 + 3.0 * t76 * t74 + t101) + t80 + t102
    t104 = t82 * t91
    t105 = t82 * (3.0 * t81 * t74 + t100 + t101 + t98 * t65) + t83 + t104
    t106 = 3.0 * np.abs(t49)
    t107 = 8.0 * t77
    t108 = 4.0 * t69
    t109 = t108 * t71
    t110 = t108 * t70
    t111 = t63 * (t95 * t76 * t71 + t97 + t95 * t89 * t71) + np.abs(t31)
    t112 = t75 * t75 * t74 + t111 + t80 * t80 * t65 + t83 * t83 * t67
    t113 = np.abs(t40) * t71 + t112 + (t66 + t84) * t103 + (t68 + t90) * t105
    t114 = np.abs(t48) * t70 + t113 + t106 * t65 + t106 * t67
    t115 = np.abs(t52) * (t107 * t67 + t109 + 4.0 * t76 * t74 + t110) * t71
    t116 = t69 * (t80 * t79 + (t80 + t102) * t79) * t71 + t114 + t115
    t117 = np.abs(t55) * (4.0 * t81 * t74 + t109 + t110 + t107 * t65) * t70
    t118 = t69 * (t83 * t82 + (t83 + t104) * t82) * t70 + t116 + t117
    t119 = np.abs(1.0 / t30 / t30) * t93 * 0.5 * t118 + 0.5
    t120 = 0.5 / t30 * t62 - 0.5
    t121 = _refine(_by_quadrature6, t120, t119, a, m, sigma_e, sigma_v)
    t122 = (np.isnan(t10 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t122 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, 1.0, t121))


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = m - a
    t2 = _cdf(t1 / sigma_v)
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = _cdf(t4)
    t6 = t2 + t5
    t7 = sigma_e * sigma_e
    t8 = sigma_v * sigma_v
    t9 = t8 * t2
    t10 = t8 * t5
    t11 = a + m
    t12 = _density(t11 / sigma_v)
    t13 = a - m
    t14 = t13 / sigma_v
    t15 = _density(t14)
    t16 = sigma_v * t12 - sigma_v * t15
    t17 = t16 - t11 * t5 - t1 * t2
    t18 = _mass(t4, t14)
    t19 = t17 * t17
    t20 = t16 - t13 * t18 - 2.0 * a * t5
    t21 = t20 * t20
    t22 = t16 - t3 * t18 + 2.0 * a * t2
    t23 = t22 * t22
    t24 = sigma_v * t13 * t15
    t25 = 2.0 * sigma_v
    t26 = t25 * t15
    t27 = 2.0 * sigma_v
    t28 = t27 * t12
    t29 = -4.0 * a * t5 - t26 - 2.0 * t13 * t18 + t28
    t30 = sigma_v * t3 * t12
    t31 = -2.0 * t3 * t18 - t26 + t28 + 4.0 * a * t2
    t32 = t7 + t9 + t10 + t19 * t18 + t21 * t2 + t23 * t5 + t24
    t33 = sigma_v * t29 * t15 + t32 - t30 - sigma_v * t31 * t12
    t34 = t6 / t33
    t35 = t6 * t34
    t36 = t27 * t15 - t25 * t12 + 2.0 * t20 * t2 + 2.0 * t22 * t5
    t37 = t36 / t33
    t38 = 0.5 * t37 * t37 + t35
    t39 = t7 * t7 * 3.0
    t40 = 6.0 * t8
    t41 = 6.0 * sigma_v
    t42 = 6.0 * sigma_v
    t43 = t40 * t2 + t40 * t5 + 6.0 * t19 * t18 + 6.0 * t21 * t2 + 6.0 * t23 * t5
    t44 = t43 - t41 * t3 * t12 - t41 * t31 * t12 + t42 * t13 * t15
    t45 = t13 * t13
    t46 = t8 * sigma_v
    t47 = 3.0 * t46
    t48 = t45 * t13 * sigma_v + t47 * t13
    t49 = t9 + t24
    t50 = 3.0 * sigma_v * t15
    t51 = 3.0 * sigma_v * t12
    t52 = -6.0 * a * t5 - t50 - 3.0 * t13 * t18 + t51
    t53 = t20 * t29
    t54 = t10 - t30
    t55 = -3.0 * t3 * t18 - t50 + t51 + 6.0 * a * t2
    t56 = t22 * t31
    t57 = t3 * t3
    t58 = t57 * t3 * sigma_v + t47 * t3
    t59 = t8 * t8
    t60 = 3.0 * t59
    t61 = t21 * t20
    t62 = t21 + t53
    t63 = 2.0 * t46
    t64 = sigma_v * t45 + t63
    t65 = 4.0 * sigma_v * t15
    t66 = 4.0 * sigma_v * t12
    t67 = t23 * t22
    t68 = t23 + t56
    t69 = sigma_v * t57 + t63
    t70 = t7 * (t42 * t29 * t15 + t44) + t39 + t19 * t19 * t18 + t21 * t21 * t2
    t71 = t23 * t23 * t5 + t70 + t48 * t15 + t49 * (t20 * t52 + t21 + t53)
    t72 = t54 * (t22 * t55 + t23 + t56) + t71 - t58 * t12 + t60 * t2 + t60 * t5
    t73 = t64 * (-8.0 * a * t5 - t65 - 4.0 * t13 * t18 + t66) * t15
    t74 = sigma_v * (t62 * t20 + t61) * t15 + t72 + t73
    t75 = t69 * (-4.0 * t3 * t18 - t65 + t66 + 8.0 * a * t2) * t12
    t76 = (t74 - sigma_v * (t68 * t22 + t67) * t12 - t75) / t33 * (0.5 / t33)
    t77 = t19 * t17 * t18 + t61 * t2 + t67 * t5 + t64 * t15 + t49 * t52
    t78 = t54 * t55 + t77 - t69 * t12 + sigma_v * t62 * t15 - sigma_v * t68 * t12
    t79 = 0.5 * t36 * ((t76 - 0.5) / t33) * t37 + t35 + t78 / t33 * t37 * t34
    t80 = np.abs(t2)
    t81 = np.abs(t5)
    t82 = t80 + t81
    t83 = 1.0 / t33
    t84 = np.abs(t7)
    t85 = np.abs(t8)
    t86 = t85 * t80
    t87 = t85 * t81
    t88 = np.abs(sigma_v)
    t89 = np.abs(t12)
    t90 = np.abs(t15)
    t91 = t88 * t89 + t88 * t90
    t92 = np.abs(t11) * t81 + t91 + np.abs(t1) * t80
    t93 = np.abs(t18)
    t94 = t92 * t92
    t95 = np.abs(t13)
    t96 = np.abs(a)
    t97 = 2.0 * t96
    t98 = t95 * t93 + t91 + t97 * t81
    t99 = t98 * t98
    t100 = np.abs(t3)
    t101 = t100 * t93 + t91 + t97 * t80
    t102 = t101 * t101
    t103 = t88 * t95 * t90
    t104 = 4.0 * t96
    t105 = 2.0 * t88
    t106 = t105 * t90
    t107 = t105 * t89
    t108 = t104 * t81 + t106 + 2.0 * t95 * t93 + t107
    t109 = t88 * t100 * t89
    t110 = 2.0 * t100 * t93 + t106 + t107 + t104 * t80
    t111 = t84 + t86 + t87 + t94 * t93 + t99 * t80 + t102 * t81 + t103
    t112 = (t88 * t108 * t90 + t111 + t109 + t88 * t110 * t89) / np.abs(t33)
    t113 = t82 * t82 * (np.abs(t83) * t112)
    t114 = t107 + t106 + 2.0 * t98 * t80 + 2.0 * t101 * t81
    t115 = t83 / t33
    t116 = np.abs(t115) * t112
    t117 = t114 * t114 * 0.5 * t116
    t118 = 6.0 * t85
    t119 = 6.0 * t88
    t120 = t118 * t80 + t118 * t81 + 6.0 * t94 * t93 + 6.0 * t99 * t80
    t121 = 6.0 * t102 * t81 + t120 + t119 * t100 * t89 + t119 * t110 * t89
    t122 = t86 + t103
    t123 = 6.0 * t96
    t124 = 3.0 * t88
    t125 = t124 * t90
    t126 = t124 * t89
    t127 = t123 * t81 + t125 + 3.0 * t95 * t93 + t126
    t128 = t98 * t108
    t129 = t87 + t109
    t130 = 3.0 * t100 * t93 + t125 + t126 + t123 * t80
    t131 = t101 * t110
    t132 = 3.0 * np.abs(t59)
    t133 = t99 * t98
    t134 = t99 + t128
    t135 = np.abs(t64)
    t136 = 8.0 * t96
    t137 = 4.0 * t88
    t138 = t137 * t90
    t139 = t137 * t89
    t140 = t102 * t101
    t141 = t102 + t131
    t142 = np.abs(t69)
    t143 = t84 * (t119 * t95 * t90 + t121 + t119 * t108 * t90) + np.abs(t39)
    t144 = t94 * t94 * t93 + t143 + t99 * t99 * t80 + t102 * t102 * t81
    t145 = np.abs(t48) * t90 + t144 + t122 * (t98 * t127 + t99 + t128)
    t146 = t129 * (t101 * t130 + t102 + t131) + t145 + np.abs(t58) * t89
    t147 = t132 * t80 + t146 + t132 * t81 + t88 * (t134 * t98 + t133) * t90
    t148 = t135 * (t136 * t81 + t138 + 4.0 * t95 * t93 + t139) * t90 + t147
    t149 = t142 * (4.0 * t100 * t93 + t138 + t139 + t136 * t80) * t89
    t150 = 0.5 * t116 * (t88 * (t141 * t101 + t140) * t89 + t148 + t149) + 0.5
    t151 = t94 * t92 * t93 + t133 * t80 + t140 * t81 + t135 * t90 + t122 * t127
    t152 = t129 * t130 + t151 + t142 * t89 + t88 * t134 * t90 + t88 * t141 * t89
    t153 = t117 * t150 + t113 + np.abs(t115 / t33) * t112 * t82 * t114 * t152
    t154 = (t113 + t117) / np.abs(t38) * np.abs(1.0 / t38) * t153
    t155 = a > m
    t156 = a < -m
    t157 = np.where(t156, 1.0, np.where(t155, np.nan, 1.0))
    t158 = _refine(_by_quadrature7, t79 / t38, t154, a, m, sigma_e, sigma_v)
    t159 = np.where(t156, 1.0, np.where(t155, 0.0, 1.0)) * t157
    t160 = (np.isnan(t11 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t161 = np.where(t8 == 0.0, t159, t158)
    return np.where(t160 | (sigma_e < 0.0), np.nan, t161)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = m - a
    t2 = _cdf(t1 / sigma_v)
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = _cdf(t4)
    t6 = t2 + t5
    t7 = sigma_e * sigma_e
    t8 = sigma_v * sigma_v
    t9 = t8 * t2
    t10 = t8 * t5
    t11 = a + m
    t12 = _density(t11 / sigma_v)
    t13 = a - m
    t14 = t13 / sigma_v
    t15 = _density(t14)
    t16 = sigma_v * t12 - sigma_v * t15
    t17 = t16 - t11 * t5 - t1 * t2
    t18 = _mass(t4, t14)
    t19 = t17 * t17
    t20 = t16 - t13 * t18 - 2.0 * a * t5
    t21 = t20 * t20
    t22 = t16 - t3 * t18 + 2.0 * a * t2
    t23 = t22 * t22
    t24 = sigma_v * t13 * t15
    t25 = 2.0 * sigma_v
    t26 = t25 * t15
    t27 = 2.0 * sigma_v
    t28 = t27 * t12
    t29 = -4.0 * a * t5 - t26 - 2.0 * t13 * t18 + t28
    t30 = sigma_v * t3 * t12
    t31 = -2.0 * t3 * t18 - t26 + t28 + 4.0 * a * t2
    t32 = t7 + t9 + t10 + t19 * t18 + t21 * t2 + t23 * t5 + t24
    t33 = sigma_v * t29 * t15 + t32 - t30 - sigma_v * t31 * t12
    t34 = t6 / t33 * t6
    t35 = t27 * t15 - t25 * t12 + 2.0 * t20 * t2 + 2.0 * t22 * t5
    t36 = t35 / t33
    t37 = 0.5 * t36 * t36 + t34
    t38 = t7 * t7 * 3.0
    t39 = 6.0 * t8
    t40 = 6.0 * sigma_v
    t41 = 6.0 * sigma_v
    t42 = t39 * t2 + t39 * t5 + 6.0 * t19 * t18 + 6.0 * t21 * t2 + 6.0 * t23 * t5
    t43 = t42 - t40 * t3 * t12 - t40 * t31 * t12 + t41 * t13 * t15
    t44 = t13 * t13
    t45 = t8 * sigma_v
    t46 = 3.0 * t45
    t47 = t44 * t13 * sigma_v + t46 * t13
    t48 = 3.0 * sigma_v * t15
    t49 = 3.0 * sigma_v * t12
    t50 = t20 * t29
    t51 = t20 * (-6.0 * a * t5 - t48 - 3.0 * t13 * t18 + t49) + t21 + t50
    t52 = t22 * t31
    t53 = t22 * (-3.0 * t3 * t18 - t48 + t49 + 6.0 * a * t2) + t23 + t52
    t54 = t3 * t3
    t55 = t54 * t3 * sigma_v + t46 * t3
    t56 = t8 * t8
    t57 = 3.0 * t56
    t58 = 2.0 * t45
    t59 = sigma_v * t44 + t58
    t60 = 4.0 * sigma_v * t15
    t61 = 4.0 * sigma_v * t12
    t62 = sigma_v * t54 + t58
    t63 = t7 * (t41 * t29 * t15 + t43) + t38 + t19 * t19 * t18 + t21 * t21 * t2
    t64 = t23 * t23 * t5 + t63 + t47 * t15 + (t9 + t24) * t51 + (t10 - t30) * t53
    t65 = sigma_v * (t21 * t20 + (t21 + t50) * t20) * t15
    t66 = t59 * (-8.0 * a * t5 - t60 - 4.0 * t13 * t18 + t61) * t15
    t67 = t64 - t55 * t12 + t57 * t2 + t57 * t5 + t65 + t66
    t68 = t62 * (-4.0 * t3 * t18 - t60 + t61 + 8.0 * a * t2) * t12
    t69 = (t67 - sigma_v * (t23 * t22 + (t23 + t52) * t22) * t12 - t68) / t33
    t70 = np.abs(t2)
    t71 = np.abs(t5)
    t72 = t70 + t71
    t73 = 1.0 / t33
    t74 = np.abs(t7)
    t75 = np.abs(t8)
    t76 = t75 * t70
    t77 = t75 * t71
    t78 = np.abs(sigma_v)
    t79 = np.abs(t12)
    t80 = np.abs(t15)
    t81 = t78 * t79 + t78 * t80
    t82 = np.abs(t11) * t71 + t81 + np.abs(t1) * t70
    t83 = np.abs(t18)
    t84 = t82 * t82
    t85 = np.abs(t13)
    t86 = np.abs(a)
    t87 = 2.0 * t86
    t88 = t85 * t83 + t81 + t87 * t71
    t89 = t88 * t88
    t90 = np.abs(t3)
    t91 = t90 * t83 + t81 + t87 * t70
    t92 = t91 * t91
    t93 = t78 * t85 * t80
    t94 = 4.0 * t86
    t95 = 2.0 * t78
    t96 = t95 * t80
    t97 = t95 * t79
    t98 = t94 * t71 + t96 + 2.0 * t85 * t83 + t97
    t99 = t78 * t90 * t79
    t100 = 2.0 * t90 * t83 + t96 + t97 + t94 * t70
    t101 = t74 + t76 + t77 + t84 * t83 + t89 * t70 + t92 * t71 + t93
    t102 = (t78 * t98 * t80 + t101 + t99 + t78 * t100 * t79) / np.abs(t33)
    t103 = t72 * t72 * (np.abs(t73) * t102)
    t104 = t97 + t96 + 2.0 * t88 * t70 + 2.0 * t91 * t71
    t105 = np.abs(t73 / t33) * t102
    t106 = t104 * t104 * 0.5 * t105
    t107 = 6.0 * t75
    t108 = 6.0 * t78
    t109 = t107 * t70 + t107 * t71 + 6.0 * t84 * t83 + 6.0 * t89 * t70
    t110 = 6.0 * t92 * t71 + t109 + t108 * t90 * t79 + t108 * t100 * t79
    t111 = 6.0 * t86
    t112 = 3.0 * t78
    t113 = t112 * t80
    t114 = t112 * t79
    t115 = t88 * t98
    t116 = t88 * (t111 * t71 + t113 + 3.0 * t85 * t83 + t114) + t89 + t115
    t117 = t91 * t100
    t118 = t91 * (3.0 * t90 * t83 + t113 + t114 + t111 * t70) + t92 + t117
    t119 = 3.0 * np.abs(t56)
    t120 = 8.0 * t86
    t121 = 4.0 * t78
    t122 = t121 * t80
    t123 = t121 * t79
    t124 = t74 * (t108 * t85 * t80 + t110 + t108 * t98 * t80) + np.abs(t38)
    t125 = t84 * t84 * t83 + t124 + t89 * t89 * t70 + t92 * t92 * t71
    t126 = np.abs(t47) * t80 + t125 + (t76 + t93) * t116 + (t77 + t99) * t118
    t127 = np.abs(t55) * t79 + t126 + t119 * t70 + t119 * t71
    t128 = np.abs(t59) * (t120 * t71 + t122 + 4.0 * t85 * t83 + t123) * t80
    t129 = t78 * (t89 * t88 + (t89 + t115) * t88) * t80 + t127 + t128
    t130 = np.abs(t62) * (4.0 * t90 * t83 + t122 + t123 + t120 * t70) * t79
    t131 = t78 * (t92 * t91 + (t92 + t117) * t91) * t79 + t129 + t130
    t132 = (t103 + t106) / np.abs(t37) * np.abs(1.0 / t37)
    t133 = (0.5 * t35 * ((0.5 / t33 * t69 - 0.5) / t33) * t36 + t34) / t37
    t134 = t132 * (t106 * (0.5 * t105 * t131 + 0.5) + t103)
    t135 = a > m
    t136 = a < -m
    t137 = np.where(t136, 1.0, np.where(t135, np.nan, 1.0))
    t138 = _refine(_by_quadrature8, t133, t134, a, m, sigma_e, sigma_v)
    t139 = np.where(t136, 1.0, np.where(t135, 0.0, 1.0)) * t137
    t140 = (np.isnan(t11 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t141 = np.where(t8 == 0.0, t139, t138)
    return np.where(t140 | (sigma_e < 0.0), np.nan, t141)


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0
    t2 = t1 - a + _u1
    t3 = t2 / sigma_v
    t4 = _density(t3)
    t5 = a + t1 + _u1
    t6 = theta * _u0
    t7 = _cdf((-a - _u1 - t6) / sigma_v)
    t8 = _cdf(t3)
    t9 = _density(t5 / sigma_v)
    t10 = np.abs(sigma_v)
    t11 = np.abs(theta) * np.abs(_u0)
    t12 = np.abs(_u1)
    t13 = t10 * np.abs(t4) + (np.abs(a) + t11 + t12) * np.abs(t7)
    t14 = (np.abs(-a) + t11 + t12) * np.abs(t8) + t13 + t10 * np.abs(t9)
    t15 = sigma_v * t4 + t5 * t7 + t2 * t8 - sigma_v * t9
    t16 = _refine(_by_quadrature9, t15, t14, a, sigma_v, theta, _u0, _u1)
    t17 = np.where(a < -_u1 - t6, t5, np.where(a > t1 + _u1, 0.0, t2))
    t18 = np.isnan(a + sigma_v + theta + _u0 + _u1) | (a < 0.0)
    t19 = np.where(sigma_v * sigma_v == 0.0, t17, t16)
    return np.where(t18 | (sigma_v < 0.0), np.nan, t19)


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = _cdf(-a / t1)
    t3 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    t4 = t3 | (sigma_u < 0.0)
    return [
        [np.where(t4, np.nan, 2.0 * theta * t2)],
        [np.where(t4, np.nan, 2.0 * t2)],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t2 | (sigma_u < 0.0), np.nan, 2.0 * _cdf(-a / t1))


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = theta * theta
    t3 = np.sqrt(sigma_v * sigma_v + t1 * (1.0 + t2))
    t4 = a / t3
    t5 = _density(t4)
    t6 = t5 / (t3 * t3 * t3)
    t7 = 2.0 * a
    t8 = t5 / t3
    t9 = t7 * sigma_v
    t10 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    t11 = t10 | (sigma_u < 0.0)
    t12 = np.where(t11, np.nan, 0.0)
    return [
        [np.where(t11, np.nan, 2.0 * _cdf(-t4) + t7 * t1 * t2 * t6), np.where(t11, np.nan,
                -2.0 * theta * t8), np.where(t11, np.nan, t9 * theta * t6), t12],
        [np.where(t11, np.nan, t7 * theta * t1 * t6), np.where(t11, np.nan, -2.0 * t8),
                np.where(t11, np.nan, t9 * t6), t12],
    ]
