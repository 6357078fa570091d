# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "sat(x, a)")
# Input: sw.Gaussian(var="sigma_u**2")
# Input: sw.Uniform(var="sigma_u**2")
# bla_cov_gaussian is left out: it has no closed form here, but lambdify gives its values.
# bla_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_gain_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_jacobian_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_cov_uniform is left out: it has no closed form here, but lambdify gives its values.

import functools
import inspect
import math

import numpy as np
from scipy import special

_SYMBOLS = {"a", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
_RENAMED = {}


_BLOCK = 4096  # points at a time, so that a form's many arrays stay in the cache


def _form(function):
    """Let a form take any symbol of the model, as floats or arrays that broadcast together."""
    own = inspect.signature(function).parameters

    @functools.wraps(function)
    def evaluate(**given):
        values = {_RENAMED.get(name, name): np.asarray(given[name], float)[()] for name in given}
        shape = np.broadcast_shapes(*(value.shape for value in values.values()))
        if "m" in own and (size := math.prod(shape)) > _BLOCK:
            flat = {k: np.broadcast_to(v, shape).ravel() for k, v in values.items() if v.ndim}
            cuts = (slice(at, at + _BLOCK) for at in range(0, size, _BLOCK))
            parts = [evaluate(**values | {k: v[cut] for k, v in flat.items()}) for cut in cuts]
            return np.concatenate(parts).reshape(shape)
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


def _integrand1(w, p0, p1):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p0 * w + p1)


def _by_quadrature1(p0, p1, p2):
    t1 = (p1 - p0) / p2
    t2 = 0.7071067811865476 * t1
    t3 = np.copysign(0.5, t2)
    t4 = (p0 + p1) / p2
    t5 = 0.7071067811865476 * t4
    t6 = np.copysign(0.5, t5)
    t2 = 0.5 + t3 - special.erfcx(np.abs(t2)) * np.exp(-t2 * t2) * t3
    t5 = t2 - (0.5 - t6 + special.erfcx(np.abs(t5)) * np.exp(-t5 * t5) * t6)
    return p0 * t5 + _integrate(_integrand1, -t4, -t1, p2, p1)


def _integrand2(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p0 * w)


def _integrand3(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _by_quadrature2(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = 0.7071067811865476 * t2
    t6 = np.copysign(0.5, t5)
    t5 = 0.5 - t6 + special.erfcx(np.abs(t5)) * np.exp(-t5 * t5) * t6
    t6 = p0 + t3
    t7 = 0.7071067811865476 * t1
    t8 = np.copysign(0.5, t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * np.exp(-t7 * t7) * t8
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p3, -t3, p1))
    t5 = _integrate(_integrand3, -t1, t2, p3, -t3, p1) - t8 * t8 + t4 * t4 * t5
    return t6 * t6 * t7 + t5 + p2 * p2


def _integrand4(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2 * t2)


def _by_quadrature3(p0, p1, p2):
    t1 = (p0 + p1) / p2
    t2 = (p0 - p1) / p2
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = 0.7071067811865476 * t2
    t6 = np.copysign(0.5, t5)
    t5 = 0.5 - t6 + special.erfcx(np.abs(t5)) * np.exp(-t5 * t5) * t6
    t6 = p0 + t3
    t7 = 0.7071067811865476 * t1
    t8 = np.copysign(0.5, t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * np.exp(-t7 * t7) * t8
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p2, -t3, p1))
    t9 = t4 * t4
    t10 = t6 * t6
    t11 = t5 * t9 + _integrate(_integrand3, -t1, t2, p2, -t3, p1) + t7 * t10
    t3 = t4 * t9 * t5 + _integrate(_integrand4, -t1, t2, p2, -t3, p1)
    return t3 - t6 * t10 * t7 + t8 * (3.0 * t11 - t8 * t8 * 2.0)


def _integrand5(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p0 * w
    t2 = t2 * t2
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _by_quadrature4(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = 0.7071067811865476 * t2
    t6 = np.copysign(0.5, t5)
    t5 = 0.5 - t6 + special.erfcx(np.abs(t5)) * np.exp(-t5 * t5) * t6
    t6 = p0 + t3
    t7 = 0.7071067811865476 * t1
    t8 = np.copysign(0.5, t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * np.exp(-t7 * t7) * t8
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p3, -t3, p1))
    t9 = _integrate(_integrand3, -t1, t2, p3, -t3, p1)
    t10 = t8 * t8
    t11 = t4 * t4
    t12 = t5 * t11
    t13 = t6 * t6
    t14 = t7 * t13
    t4 = t4 * t11 * t5 + _integrate(_integrand4, -t1, t2, p3, -t3, p1)
    t15 = p2 * p2
    t16 = t8 * (6.0 * (t9 + t12 + t14) - 3.0 * t10)
    t3 = t11 * t11 * t5 + _integrate(_integrand5, -t1, t2, p3, -t3, p1)
    t16 = t15 * t15 * 3.0 + t8 * (4.0 * (t4 - t6 * t13 * t7) + t16)
    return 6.0 * (t9 - t10 + t12 + t14) * t15 + t16 + (t13 * t13 * t7 + t3)


def _integrand6(w):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1)


def _integrand7(w, p0):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * p0


def _integrand8(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p0 * 2.0 * w) * p3


def _by_quadrature5(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = np.where(t4, -p0, np.where(t3, p1, p0))
    t6 = p0 - t5
    t7 = 0.7071067811865476 * t2
    t8 = np.copysign(0.5, t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * np.exp(-t7 * t7) * t8
    t8 = p0 + t5
    t9 = 0.7071067811865476 * t1
    t10 = np.copysign(0.5, t9)
    t9 = 0.5 - t10 + special.erfcx(np.abs(t9)) * np.exp(-t9 * t9) * t10
    t10 = t8 * t9 - (t6 * t7 + _integrate(_integrand2, -t1, t2, p3, -t5, p1))
    t6 = _integrate(_integrand3, -t1, t2, p3, -t5, p1) - t10 * t10 + t6 * t6 * t7
    t6 = t8 * t8 * t9 + t6 + p2 * p2
    t8 = _integrate(_integrand6, -t1, t2, )
    t3 = np.where(t4, 0.0, np.where(t3, 1.0, 0.0))
    t4 = 1.0 - t3
    t11 = p0 * 2.0
    t5 = 2.0 * t5
    t10 = 2.0 * t10 * (t3 * (t7 + t9) - _integrate(_integrand7, -t1, t2, t4))
    t10 = _integrate(_integrand8, -t1, t2, p3, 2.0 * p1, -t5, t4) - t10
    t10 = (t3 * (t9 * (t11 + t5) - t7 * (t11 - t5)) + t10) / t6
    return t8 / t6 * t8 + t10 * t10 * 0.5


def _by_quadrature6(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = 0.7071067811865476 * t2
    t6 = np.copysign(0.5, t5)
    t5 = 0.5 - t6 + special.erfcx(np.abs(t5)) * np.exp(-t5 * t5) * t6
    t6 = p0 + t3
    t7 = 0.7071067811865476 * t1
    t8 = np.copysign(0.5, t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * np.exp(-t7 * t7) * t8
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p3, -t3, p1))
    t9 = _integrate(_integrand3, -t1, t2, p3, -t3, p1)
    t10 = p2 * p2
    t11 = t8 * t8
    t12 = t4 * t4
    t13 = t5 * t12
    t14 = t6 * t6
    t15 = t7 * t14
    t16 = t9 - t11 + t13 + t15
    t17 = t10 + t16
    t4 = t4 * t12 * t5 + _integrate(_integrand4, -t1, t2, p3, -t3, p1)
    t11 = t8 * (6.0 * (t9 + t13 + t15) - 3.0 * t11)
    t3 = t12 * t12 * t5 + _integrate(_integrand5, -t1, t2, p3, -t3, p1)
    t11 = t10 * t10 * 3.0 + t8 * (4.0 * (t4 - t6 * t14 * t7) + t11)
    t17 = (6.0 * t16 * t10 + t11 + (t14 * t14 * t7 + t3)) / t17 * (0.5 / t17)
    return t17 - 0.5


def _by_quadrature7(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = np.where(t4, -p0, np.where(t3, p1, p0))
    t6 = p0 - t5
    t7 = 0.7071067811865476 * t2
    t8 = np.copysign(0.5, t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * np.exp(-t7 * t7) * t8
    t8 = p0 + t5
    t9 = 0.7071067811865476 * t1
    t10 = np.copysign(0.5, t9)
    t9 = 0.5 - t10 + special.erfcx(np.abs(t9)) * np.exp(-t9 * t9) * t10
    t10 = t8 * t9 - (t6 * t7 + _integrate(_integrand2, -t1, t2, p3, -t5, p1))
    t11 = _integrate(_integrand3, -t1, t2, p3, -t5, p1)
    t12 = p2 * p2
    t13 = t10 * t10
    t14 = t6 * t6
    t15 = t7 * t14
    t16 = t8 * t8
    t17 = t9 * t16
    t18 = t11 - t13 + t15 + t17
    t19 = t12 + t18
    t20 = _integrate(_integrand6, -t1, t2, )
    t21 = t20 / t19
    t3 = np.where(t4, 0.0, np.where(t3, 1.0, 0.0))
    t4 = 1.0 - t3
    t22 = p0 * 2.0
    t23 = 2.0 * t5
    t24 = 2.0 * t10 * (t3 * (t7 + t9) - _integrate(_integrand7, -t1, t2, t4))
    t24 = _integrate(_integrand8, -t1, t2, p3, 2.0 * p1, -t23, t4) - t24
    t24 = (t3 * (t9 * (t22 + t23) - t7 * (t22 - t23)) + t24) / t19
    t23 = t24 * t24
    t17 = t11 + t15 + t17
    t6 = t6 * t14 * t7 + _integrate(_integrand4, -t1, t2, p3, -t5, p1)
    t8 = t6 - t8 * t16 * t9
    t5 = t14 * t14 * t7 + _integrate(_integrand5, -t1, t2, p3, -t5, p1)
    t2 = t12 * t12 * 3.0 + t10 * (4.0 * t8 + t10 * (6.0 * t17 - 3.0 * t13))
    t5 = (6.0 * t18 * t12 + t2 + (t16 * t16 * t9 + t5)) / t19 * (0.5 / t19)
    t24 = t21 * ((t10 * (3.0 * t17 - 2.0 * t13) + t8) / t19 * t24 + t20)
    return (t23 * (t5 - 0.5) * 0.5 + t24) / (t20 * t21 + 0.5 * t23)


def _by_quadrature8(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = np.where(t4, -p0, np.where(t3, p1, p0))
    t6 = p0 - t5
    t7 = 0.7071067811865476 * t2
    t8 = np.copysign(0.5, t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * np.exp(-t7 * t7) * t8
    t8 = p0 + t5
    t9 = 0.7071067811865476 * t1
    t10 = np.copysign(0.5, t9)
    t9 = 0.5 - t10 + special.erfcx(np.abs(t9)) * np.exp(-t9 * t9) * t10
    t10 = t8 * t9 - (t6 * t7 + _integrate(_integrand2, -t1, t2, p3, -t5, p1))
    t11 = _integrate(_integrand3, -t1, t2, p3, -t5, p1)
    t12 = p2 * p2
    t13 = t10 * t10
    t14 = t6 * t6
    t15 = t7 * t14
    t16 = t8 * t8
    t17 = t9 * t16
    t18 = t11 - t13 + t15 + t17
    t19 = t12 + t18
    t20 = _integrate(_integrand6, -t1, t2, )
    t3 = np.where(t4, 0.0, np.where(t3, 1.0, 0.0))
    t4 = 1.0 - t3
    t21 = p0 * 2.0
    t22 = 2.0 * t5
    t23 = 2.0 * t10 * (t3 * (t7 + t9) - _integrate(_integrand7, -t1, t2, t4))
    t23 = _integrate(_integrand8, -t1, t2, p3, 2.0 * p1, -t22, t4) - t23
    t23 = (t3 * (t9 * (t21 + t22) - t7 * (t21 - t22)) + t23) / t19
    t20 = t20 / t19 * t20
    t23 = t23 * t23
    t6 = t6 * t14 * t7 + _integrate(_integrand4, -t1, t2, p3, -t5, p1)
    t13 = t10 * (6.0 * (t11 + t15 + t17) - 3.0 * t13)
    t5 = t14 * t14 * t7 + _integrate(_integrand5, -t1, t2, p3, -t5, p1)
    t13 = t12 * t12 * 3.0 + t10 * (4.0 * (t6 - t8 * t16 * t9) + t13)
    t19 = (6.0 * t18 * t12 + t13 + (t16 * t16 * t9 + t5)) / t19 * (0.5 / t19)
    return (t23 * (t19 - 0.5) * 0.5 + t20) / (0.5 * t23 + t20)


def _integrand9(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p0 + p1 + p2 * w)


def _by_quadrature9(p0, p1, p2, p3, p4):
    t1 = p2 * p3
    t2 = (p4 - p0 + t1) / p1
    t3 = t2 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t5 = (p0 + p4 + t1) / p1
    t6 = t5 * 0.7071067811865476
    t7 = np.copysign(0.5, t6)
    t3 = p0 * (t4 + 0.5 - special.erfcx(np.abs(t3)) * np.exp(-t3 * t3) * t4)
    t6 = p0 * (0.5 - t7 + special.erfcx(np.abs(t6)) * np.exp(-t6 * t6) * t7)
    return _integrate(_integrand9, -t5, -t2, p4, t1, p1) + t3 - t6


@_form
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    t1 = (m - a) / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t5 = a + m
    t6 = t5 / sigma_v * 0.7071067811865476
    t7 = np.copysign(0.5, t6)
    t8 = np.exp(-t6 * t6)
    t6 = special.erfcx(np.abs(t6)) * t8 * t7
    t1 = t7 - t2 + (t1 - t6)
    t8 = 0.3989422804014327 * t8
    t6 = 0.5 - t7 + t6
    t3 = 0.3989422804014327 * t3
    t7 = t1 * np.abs(m) + np.abs(a) * (t4 + t6) + np.abs(sigma_v) * (t8 + t3)
    t3 = m * t1 + a * (t4 - t6) + sigma_v * (t8 - t3)
    t7 = _refine(_by_quadrature1, t3, t7, a, m, sigma_v)
    t3 = np.where(a < -m, -a, np.where(a > m, m, a))
    t5 = (np.isnan(t5 + sigma_v) | (a * 2.0 < 0.0)) | (sigma_v < 0.0)
    return np.where(t5, np.nan, np.where(sigma_v * sigma_v == 0.0, t3, t7))


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = a + m
    t2 = a - m
    t3 = t1 / sigma_v * 0.7071067811865476
    t4 = t2 / sigma_v * 0.7071067811865476
    t5 = np.copysign(0.5, t3)
    t6 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t6 * t5
    t7 = np.copysign(0.5, t4)
    t8 = np.exp(-t4 * t4)
    t4 = special.erfcx(np.abs(t4)) * t8 * t7
    t9 = t5 + t7 - (t3 + t4)
    t8 = 0.3989422804014327 * t8
    t6 = 0.3989422804014327 * t6
    t4 = 0.5 - t7 + t4
    t7 = a * 2.0
    t10 = t8 - t6
    t11 = sigma_v * t10
    t12 = t11 - t1 * t9 - t7 * t4
    t3 = 0.5 - t5 + t3
    t5 = t1 * t3 - t2 * t4
    t13 = t11 + t5
    t14 = t2 * t9 + t11 + t7 * t3
    t5 = sigma_v * 2.0 * t10 + 2.0 * t5
    t10 = sigma_e * sigma_e
    t15 = sigma_v * sigma_v
    t16 = t12 * t12 * t3 + t14 * t14 * t4 - t11 * t5
    t17 = np.abs(sigma_v)
    t18 = np.abs(t1)
    t19 = 2.0 * np.abs(a)
    t20 = t8 + t6
    t21 = t17 * t20
    t22 = np.abs(t2)
    t23 = t4 * t22 + t3 * t18
    t12 = t3 * (t9 * t18 + t21 + t19 * t4) * np.abs(t12)
    t11 = t21 * np.abs(t5) + (2.0 * t17 * t20 + 2.0 * t23) * np.abs(t11) + t10
    t12 = 2.0 * (t4 * (t9 * t22 + t21 + t19 * t3) * np.abs(t14) + t12)
    t12 = t9 * ((t21 + t23) * np.abs(t13) * 2.0 + t15) + t11 + t12
    t2 = t9 * (t13 * t13 + t15) + t10 + t16 - sigma_v * (t1 * t6 + t2 * t8)
    t12 = t17 * (t6 * t18 + t8 * t22) + t12
    t12 = _refine(_by_quadrature2, t2, t12, a, m, sigma_e, sigma_v)
    t7 = (np.isnan(t1 + sigma_e + sigma_v) | (t7 < 0.0)) | (sigma_v < 0.0)
    return np.where(t7 | (sigma_e < 0.0), np.nan, np.where(t15 == 0.0, t10, t12))


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = a - m
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.exp(-t2 * t2)
    t4 = 0.3989422804014327 * t3
    t5 = a + m
    t6 = t5 / sigma_v * 0.7071067811865476
    t7 = np.exp(-t6 * t6)
    t8 = 0.3989422804014327 * t7
    t9 = np.copysign(0.5, t6)
    t6 = t7 * special.erfcx(np.abs(t6)) * t9
    t7 = np.copysign(0.5, t2)
    t2 = t3 * special.erfcx(np.abs(t2)) * t7
    t3 = t9 + t7 - (t6 + t2)
    t2 = 0.5 - t7 + t2
    t7 = a * 2.0
    t10 = t4 - t8
    t11 = sigma_v * t10
    t12 = t11 - t5 * t3 - t7 * t2
    t6 = 0.5 - t9 + t6
    t9 = t5 * t6 - t1 * t2
    t13 = t11 + t9
    t14 = t1 * t3 + t11 + t7 * t6
    t15 = sigma_v * 2.0 * t10 + 2.0 * t9
    t16 = t13 * (t13 + t15)
    t17 = sigma_v * sigma_v
    t18 = sigma_v * t17 * 2.0
    t19 = t5 * t5 * sigma_v + t18
    t20 = t17 * t3
    t21 = t20 - sigma_v * (t5 * t8 + t1 * t4)
    t9 = sigma_v * 3.0 * t10 + 3.0 * t9
    t18 = t1 * t1 * sigma_v + t18
    t10 = t12 * t12
    t22 = t13 * t13
    t23 = t14 * t14
    t14 = t12 * t10 * t6 + t13 * t22 * t3 + t14 * t23 * t2 - t11 * t16
    t12 = np.abs(sigma_v)
    t24 = np.abs(t5)
    t25 = 2.0 * np.abs(a)
    t26 = t4 + t8
    t27 = t12 * t26
    t1 = np.abs(t1)
    t28 = t2 * t1 + t6 * t24
    t29 = t27 + t28
    t13 = np.abs(t13)
    t15 = t29 * np.abs(t15) + t13 * (2.0 * t12 * t26 + 2.0 * t28)
    t20 = (t12 * (t8 * t24 + t4 * t1) + t20) * np.abs(t9)
    t22 = t6 * t10 * (t3 * t24 + t27 + t25 * t2) + t3 * t22 * t29
    t16 = (t29 * t13 * 2.0 + t15) * np.abs(t11) + t27 * np.abs(t16)
    t16 = (3.0 * t12 * t26 + 3.0 * t28) * np.abs(t21) + t20 + t16
    t22 = 3.0 * (t2 * t23 * (t3 * t1 + t27 + t25 * t6) + t22)
    t22 = t8 * np.abs(t19) + t16 + t4 * np.abs(t18) + t22
    t18 = t8 * t19 + t14 + t21 * t9 - t4 * t18
    t22 = _refine(_by_quadrature3, t18, t22, a, m, sigma_v)
    t7 = (np.isnan(t5 + sigma_v) | (t7 < 0.0)) | (sigma_v < 0.0)
    return np.where(t7, np.nan, np.where(t17 == 0.0, 0.0, t22))


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = a + m
    t2 = a - m
    t3 = t1 / sigma_v * 0.7071067811865476
    t4 = t2 / sigma_v * 0.7071067811865476
    t5 = np.copysign(0.5, t3)
    t6 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t6 * t5
    t7 = np.copysign(0.5, t4)
    t8 = np.exp(-t4 * t4)
    t4 = special.erfcx(np.abs(t4)) * t8 * t7
    t9 = t5 + t7 - (t3 + t4)
    t8 = 0.3989422804014327 * t8
    t6 = 0.3989422804014327 * t6
    t4 = 0.5 - t7 + t4
    t7 = a * 2.0
    t10 = t8 - t6
    t11 = sigma_v * t10
    t12 = t11 - t1 * t9 - t7 * t4
    t3 = 0.5 - t5 + t3
    t5 = t1 * t3 - t2 * t4
    t13 = t11 + t5
    t14 = t2 * t9 + t11 + t7 * t3
    t15 = sigma_v * 2.0 * t10 + 2.0 * t5
    t16 = sigma_v * sigma_v
    t17 = 6.0 * t16
    t18 = t13 * t13
    t19 = t12 * t12
    t20 = t14 * t14
    t21 = t2 * t8 + t1 * t6
    t22 = t9 * (6.0 * t18 + t17) + 6.0 * (t3 * t19 + t4 * t20 - t11 * t15)
    t23 = t13 + t15
    t24 = t13 * t23
    t25 = t13 * (t18 + t24)
    t26 = sigma_v * t16
    t27 = 3.0 * t26
    t28 = t1 * t1 * sigma_v
    t29 = t1 * (t27 + t28)
    t26 = 2.0 * t26
    t28 = t26 + t28
    t30 = t2 * t2 * sigma_v
    t26 = t26 + t30
    t31 = t6 * t28 - t8 * t26
    t32 = sigma_v * 4.0 * t10 + 4.0 * t5
    t5 = sigma_v * 3.0 * t10 + 3.0 * t5
    t23 = t13 * (t23 + t5)
    t10 = t16 * t9
    t33 = t10 - sigma_v * t21
    t30 = t2 * (t27 + t30)
    t27 = sigma_e * sigma_e
    t34 = t27 * t27 * 3.0
    t35 = t16 * t16 * 3.0
    t20 = t19 * t19 * t3 + t20 * t20 * t4 - t11 * t25 - t6 * t29 + t31 * t32
    t21 = t9 * (t18 * t18 + t35) + t34 + t27 * (t22 - sigma_v * 6.0 * t21)
    t22 = np.abs(sigma_v)
    t19 = np.abs(t1)
    t36 = 2.0 * np.abs(a)
    t37 = t8 + t6
    t38 = t22 * t37
    t12 = np.abs(t12)
    t2 = np.abs(t2)
    t39 = t4 * t2 + t3 * t19
    t40 = t38 + t39
    t13 = np.abs(t13)
    t14 = np.abs(t14)
    t15 = np.abs(t15)
    t41 = 2.0 * t22 * t37 + 2.0 * t39
    t11 = np.abs(t11)
    t42 = t40 * t13
    t43 = t3 * (t9 * t19 + t38 + t36 * t4)
    t3 = t4 * (t9 * t2 + t38 + t36 * t3)
    t19 = t8 * t2 + t6 * t19
    t17 = 6.0 * (t38 * t15 + t41 * t11) + t9 * (12.0 * t42 + t17)
    t41 = t40 * t15 + t13 * t41
    t42 = 2.0 * t42
    t18 = t11 * (t13 * (t41 + t42) + t40 * np.abs(t24) + t18 * t40 * 3.0)
    t32 = (t6 * np.abs(t28) + t8 * np.abs(t26)) * np.abs(t32)
    t42 = t40 * np.abs(t5) + t13 * (3.0 * t22 * t37 + 3.0 * t39) + t41 + t42
    t32 = (4.0 * t22 * t37 + 4.0 * t39) * np.abs(t31) + t32
    t10 = t42 * np.abs(t33) + (t22 * t19 + t10) * np.abs(t23)
    t29 = t38 * np.abs(t25) + t18 + t32 + t10 + t6 * np.abs(t29)
    t19 = t27 * (12.0 * (t43 * t12 + t3 * t14) + t17 + 6.0 * t22 * t19)
    t19 = t9 * (t13 * t13 * t13 * t40 * 4.0 + t35) + t34 + t19
    t19 = 4.0 * (t12 * t12 * t12 * t43 + t14 * t14 * t14 * t3) + t19
    t21 = t23 * t33 + t20 - t8 * t30 + t21
    t19 = t8 * np.abs(t30) + t29 + t19
    t19 = _refine(_by_quadrature4, t21, t19, a, m, sigma_e, sigma_v)
    t7 = (np.isnan(t1 + sigma_e + sigma_v) | (t7 < 0.0)) | (sigma_v < 0.0)
    return np.where(t7 | (sigma_e < 0.0), np.nan, np.where(t16 == 0.0, t34, t19))


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = a + m
    t2 = a - m
    t3 = t1 / sigma_v * 0.7071067811865476
    t4 = t2 / sigma_v * 0.7071067811865476
    t5 = np.copysign(0.5, t3)
    t6 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t6 * t5
    t7 = np.copysign(0.5, t4)
    t8 = np.exp(-t4 * t4)
    t4 = special.erfcx(np.abs(t4)) * t8 * t7
    t9 = t5 + t7 - (t3 + t4)
    t8 = 0.3989422804014327 * t8
    t6 = 0.3989422804014327 * t6
    t4 = 0.5 - t7 + t4
    t7 = a * 2.0
    t10 = t8 - t6
    t11 = sigma_v * t10
    t12 = t11 - t1 * t9 - t7 * t4
    t3 = 0.5 - t5 + t3
    t5 = t1 * t3 - t2 * t4
    t13 = t11 + t5
    t14 = t2 * t9 + t11 + t7 * t3
    t10 = sigma_v * 2.0 * t10
    t5 = 2.0 * t5 + t10
    t15 = sigma_e * sigma_e
    t16 = sigma_v * sigma_v
    t17 = t12 * t12 * t3 + t14 * t14 * t4 - t11 * t5
    t17 = t9 * (t13 * t13 + t16) + t15 + t17 - sigma_v * (t1 * t6 + t2 * t8)
    t18 = t9 / t17
    t10 = t9 * t13 * 2.0 - t10
    t19 = t10 / t17
    t20 = np.abs(sigma_v)
    t21 = np.abs(t1)
    t22 = 2.0 * np.abs(a)
    t23 = t8 + t6
    t24 = t20 * t23
    t2 = np.abs(t2)
    t25 = t4 * t2 + t3 * t21
    t26 = t24 + t25
    t23 = 2.0 * t20 * t23
    t12 = t3 * (t9 * t21 + t24 + t22 * t4) * np.abs(t12)
    t11 = t24 * np.abs(t5) + (2.0 * t25 + t23) * np.abs(t11) + t15
    t12 = 2.0 * (t4 * (t9 * t2 + t24 + t22 * t3) * np.abs(t14) + t12)
    t12 = t9 * (t26 * np.abs(t13) * 2.0 + t16) + t11 + t12
    t12 = t20 * (t6 * t21 + t8 * t2) + t12
    t2 = np.abs(t17)
    t8 = t10 / t2
    t23 = np.abs(t10) / t17 * ((t9 * t26 * 2.0 + t23) / t17)
    t23 = 4.0 * (t12 / t2 * (t8 * t8) + t23 + t18 * t18 * t12)
    t19 = t9 * t18 + t19 * t19 * 0.5
    t23 = _refine(_by_quadrature5, t19, t23, a, m, sigma_e, sigma_v)
    t15 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0)) / t15
    t7 = (np.isnan(t1 + sigma_e + sigma_v) | (t7 < 0.0)) | (sigma_v < 0.0)
    return np.where(t7 | (sigma_e < 0.0), np.nan, np.where(t16 == 0.0, t15, t23))


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0))
    t2 = sigma_v * sigma_v
    t1 = t1 / (sigma_e * sigma_e + t2 * t1)
    t3 = np.isnan(a + m + sigma_e + sigma_v) | (a * 2.0 < 0.0)
    t3 = (t3 | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t3, np.nan, np.where(t2 == 0.0, t1, t1))


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0))
    t2 = sigma_v * sigma_v
    t1 = t1 / (sigma_e * sigma_e + t2 * t1)
    t3 = np.isnan(a + m + sigma_e + sigma_v) | (a * 2.0 < 0.0)
    t3 = (t3 | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t3, np.nan, np.where(t2 == 0.0, t1, t1))


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = a + m
    t2 = a - m
    t3 = t1 / sigma_v * 0.7071067811865476
    t4 = t2 / sigma_v * 0.7071067811865476
    t5 = np.copysign(0.5, t3)
    t6 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t6 * t5
    t7 = np.copysign(0.5, t4)
    t8 = np.exp(-t4 * t4)
    t4 = special.erfcx(np.abs(t4)) * t8 * t7
    t9 = t5 + t7 - (t3 + t4)
    t8 = 0.3989422804014327 * t8
    t6 = 0.3989422804014327 * t6
    t4 = 0.5 - t7 + t4
    t7 = a * 2.0
    t10 = t8 - t6
    t11 = sigma_v * t10
    t12 = t11 - t1 * t9 - t7 * t4
    t3 = 0.5 - t5 + t3
    t5 = t1 * t3 - t2 * t4
    t13 = t11 + t5
    t14 = t2 * t9 + t11 + t7 * t3
    t15 = sigma_v * 2.0 * t10 + 2.0 * t5
    t16 = sigma_e * sigma_e
    t17 = sigma_v * sigma_v
    t18 = t13 * t13
    t19 = t12 * t12
    t20 = t14 * t14
    t21 = t3 * t19 + t4 * t20 - t11 * t15
    t22 = t1 * t6 + t2 * t8
    t23 = sigma_v * t22
    t24 = t9 * (t17 + t18) + t16 + t21 - t23
    t25 = 6.0 * t17
    t26 = t13 + t15
    t27 = t13 * t26
    t28 = t13 * (t18 + t27)
    t29 = sigma_v * t17
    t30 = 3.0 * t29
    t31 = t1 * t1 * sigma_v
    t32 = t1 * (t30 + t31)
    t29 = 2.0 * t29
    t31 = t29 + t31
    t33 = t2 * t2 * sigma_v
    t29 = t29 + t33
    t34 = t6 * t31 - t8 * t29
    t35 = sigma_v * 4.0 * t10 + 4.0 * t5
    t5 = sigma_v * 3.0 * t10 + 3.0 * t5
    t26 = t13 * (t26 + t5)
    t10 = t17 * t9
    t23 = t10 - t23
    t33 = t2 * (t30 + t33)
    t30 = t16 * t16 * 3.0
    t36 = t17 * t17 * 3.0
    t20 = t19 * t19 * t3 + t20 * t20 * t4 - t11 * t28 - t6 * t32 + t34 * t35
    t22 = t16 * (t9 * (6.0 * t18 + t25) + 6.0 * t21 - sigma_v * 6.0 * t22)
    t20 = t9 * (t18 * t18 + t36) + t30 + t22 + (t26 * t23 + t20 - t8 * t33)
    t22 = 0.5 / t24
    t21 = np.abs(sigma_v)
    t19 = np.abs(t1)
    t37 = 2.0 * np.abs(a)
    t38 = t8 + t6
    t39 = t21 * t38
    t12 = np.abs(t12)
    t2 = np.abs(t2)
    t40 = t4 * t2 + t3 * t19
    t41 = t39 + t40
    t13 = np.abs(t13)
    t14 = np.abs(t14)
    t15 = np.abs(t15)
    t42 = 2.0 * t21 * t38 + 2.0 * t40
    t11 = np.abs(t11)
    t43 = t39 * t15 + t42 * t11
    t44 = t41 * t13
    t45 = 2.0 * t44
    t46 = t3 * (t9 * t19 + t39 + t37 * t4)
    t3 = t4 * (t9 * t2 + t39 + t37 * t3)
    t37 = t46 * t12 + t3 * t14
    t2 = t6 * t19 + t8 * t2
    t19 = t21 * t2
    t4 = np.abs(t24)
    t42 = t41 * t15 + t13 * t42
    t18 = t11 * (t13 * (t45 + t42) + t41 * np.abs(t27) + t18 * t41 * 3.0)
    t35 = (t6 * np.abs(t31) + t8 * np.abs(t29)) * np.abs(t35)
    t42 = t41 * np.abs(t5) + t13 * (3.0 * t21 * t38 + 3.0 * t40) + t42 + t45
    t2 = 6.0 * t43 + t9 * (12.0 * t44 + t25) + 12.0 * t37 + 6.0 * t21 * t2
    t35 = (4.0 * t21 * t38 + 4.0 * t40) * np.abs(t34) + t35
    t26 = t42 * np.abs(t23) + (t10 + t19) * np.abs(t26)
    t32 = t39 * np.abs(t28) + t18 + t35 + t26 + t6 * np.abs(t32)
    t2 = t9 * (t13 * t13 * t13 * t41 * 4.0 + t36) + t30 + t16 * t2
    t2 = 4.0 * (t12 * t12 * t12 * t46 + t14 * t14 * t14 * t3) + t2
    t19 = (t16 + t43 + t9 * (t17 + t45) + 2.0 * t37 + t19) / t4
    t2 = (t8 * np.abs(t33) + t32 + t2) / t24 * t22
    t2 = 4.0 * (np.abs(t20) / t4 * t19 * (2.0 / t4) * 0.5 + t2 + 0.5)
    t22 = t20 / t24 * t22 - 0.5
    t2 = _refine(_by_quadrature6, t22, t2, a, m, sigma_e, sigma_v)
    t7 = (np.isnan(t1 + sigma_e + sigma_v) | (t7 < 0.0)) | (sigma_v < 0.0)
    return np.where(t7 | (sigma_e < 0.0), np.nan, np.where(t17 == 0.0, 1.0, t2))


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = a + m
    t2 = a - m
    t3 = t1 / sigma_v * 0.7071067811865476
    t4 = t2 / sigma_v * 0.7071067811865476
    t5 = np.copysign(0.5, t3)
    t6 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t6 * t5
    t7 = np.copysign(0.5, t4)
    t8 = np.exp(-t4 * t4)
    t4 = special.erfcx(np.abs(t4)) * t8 * t7
    t9 = t5 + t7 - (t3 + t4)
    t8 = 0.3989422804014327 * t8
    t6 = 0.3989422804014327 * t6
    t4 = 0.5 - t7 + t4
    t7 = a * 2.0
    t10 = t8 - t6
    t11 = sigma_v * t10
    t12 = t11 - t1 * t9 - t7 * t4
    t3 = 0.5 - t5 + t3
    t5 = t1 * t3 - t2 * t4
    t13 = t11 + t5
    t14 = t2 * t9 + t11 + t7 * t3
    t15 = sigma_v * 2.0 * t10
    t16 = 2.0 * t5 + t15
    t17 = sigma_e * sigma_e
    t18 = sigma_v * sigma_v
    t19 = t13 * t13
    t20 = t12 * t12
    t21 = t3 * t20
    t22 = t14 * t14
    t23 = t4 * t22
    t24 = t21 + t23 - t11 * t16
    t25 = t1 * t6 + t2 * t8
    t26 = sigma_v * t25
    t27 = t9 * (t18 + t19) + t17 + t24 - t26
    t28 = t9 / t27
    t15 = t9 * t13 * 2.0 - t15
    t29 = t15 / t27
    t30 = t29 * t29
    t31 = t9 * t28 + 0.5 * t30
    t32 = 6.0 * t18
    t33 = t13 + t16
    t34 = t13 * t33
    t35 = t13 * (t19 + t34)
    t36 = sigma_v * t18
    t37 = 3.0 * t36
    t38 = t1 * t1 * sigma_v
    t39 = t1 * (t37 + t38)
    t36 = 2.0 * t36
    t38 = t36 + t38
    t40 = t2 * t2 * sigma_v
    t36 = t36 + t40
    t41 = t6 * t38 - t8 * t36
    t42 = sigma_v * 4.0 * t10 + 4.0 * t5
    t5 = sigma_v * 3.0 * t10 + 3.0 * t5
    t33 = t13 * (t33 + t5)
    t10 = t18 * t9
    t26 = t10 - t26
    t40 = t2 * (t37 + t40)
    t37 = t17 * t17 * 3.0
    t43 = t18 * t18 * 3.0
    t44 = t20 * t20 * t3 + t22 * t22 * t4 - t11 * t35 - t6 * t39 + t41 * t42
    t25 = t17 * (t9 * (6.0 * t19 + t32) + 6.0 * t24 - sigma_v * 6.0 * t25)
    t44 = t9 * (t19 * t19 + t43) + t37 + t25 + (t33 * t26 + t44 - t8 * t40)
    t25 = 0.5 / t27
    t24 = t44 / t27 * t25 - 0.5
    t22 = t12 * t20 * t3 + t41 + t13 * t19 * t9 + t14 * t22 * t4 - t11 * t34
    t22 = t5 * t26 + t22
    t29 = t28 * (t22 / t27 * t29 + t9) + t30 * t24 * 0.5
    t20 = np.abs(sigma_v)
    t45 = np.abs(t1)
    t46 = 2.0 * np.abs(a)
    t47 = t8 + t6
    t48 = t20 * t47
    t49 = t9 * t45 + t48 + t46 * t4
    t12 = np.abs(t12)
    t2 = np.abs(t2)
    t50 = t4 * t2 + t3 * t45
    t51 = t48 + t50
    t13 = np.abs(t13)
    t46 = t9 * t2 + t48 + t46 * t3
    t14 = np.abs(t14)
    t16 = np.abs(t16)
    t52 = 2.0 * t20 * t47
    t53 = 2.0 * t50 + t52
    t11 = np.abs(t11)
    t54 = t48 * t16 + t53 * t11
    t55 = t51 * t13
    t56 = 2.0 * t55
    t3 = t3 * t49
    t4 = t4 * t46
    t57 = t3 * t12 + t4 * t14
    t2 = t6 * t45 + t8 * t2
    t45 = t20 * t2
    t58 = t17 + t54 + t9 * (t18 + t56) + 2.0 * t57 + t45
    t52 = t9 * t51 * 2.0 + t52
    t59 = np.abs(t15)
    t60 = t59 / t27
    t61 = np.abs(t27)
    t15 = t15 / t61
    t62 = t58 / t61
    t15 = t15 * t15
    t63 = t28 * t28 * t58
    t24 = np.abs(t24)
    t53 = t51 * t16 + t13 * t53
    t16 = t56 + t53
    t34 = np.abs(t34)
    t36 = t6 * np.abs(t38) + t8 * np.abs(t36)
    t5 = np.abs(t5)
    t38 = 3.0 * t20 * t47 + 3.0 * t50
    t26 = np.abs(t26)
    t45 = t10 + t45
    t2 = 6.0 * t54 + t9 * (12.0 * t55 + t32) + 12.0 * t57 + 6.0 * t20 * t2
    t35 = t11 * (t13 * t16 + t51 * t34 + t19 * t51 * 3.0) + t48 * np.abs(t35)
    t35 = t36 * np.abs(t42) + (4.0 * t20 * t47 + 4.0 * t50) * np.abs(t41) + t35
    t33 = (t51 * t5 + t13 * t38 + t53 + t56) * t26 + t45 * np.abs(t33)
    t2 = t9 * (t13 * t13 * t13 * t51 * 4.0 + t43) + t37 + t17 * t2
    t2 = 4.0 * (t12 * t12 * t12 * t3 + t14 * t14 * t14 * t4) + t2
    t25 = (t35 + t33 + t6 * np.abs(t39) + t8 * np.abs(t40) + t2) / t27 * t25
    t25 = t30 * (np.abs(t44) / t61 * t62 * (2.0 / t61) * 0.5 + t25 + 0.5) * 0.5
    t22 = np.abs(t22)
    t26 = t11 * t16 + t48 * t34 + t36 + (t5 * t45 + t38 * t26)
    t26 = (3.0 * (t21 * t49 + t9 * t19 * t51 + t23 * t46) + t26) / t61
    t26 = t9 / t61 * (t22 / t61 * (t52 / t61) + t59 / t61 * t26)
    t25 = t52 * t60 * (t24 / t27) + t58 * t15 * (t24 / t61) + t25 + t63
    t25 = t28 * t60 * (t22 / t27) * (t58 / t27) * 3.0 + t26 + t25
    t63 = np.abs(t29) / t31 * ((t52 / t27 * t60 + t62 * t15 + t63) / t31)
    t63 = 4.0 * (t25 / np.abs(t31) + t63)
    t25 = a > m
    t15 = a < -m
    t62 = np.where(t15, np.nan, np.where(t25, 1.0, np.nan))
    t63 = _refine(_by_quadrature7, t29 / t31, t63, a, m, sigma_e, sigma_v)
    t62 = np.where(t15, 0.0, np.where(t25, 1.0, 0.0)) * t62
    t7 = (np.isnan(t1 + sigma_e + sigma_v) | (t7 < 0.0)) | (sigma_v < 0.0)
    t63 = np.where(t18 == 0.0, t62, t63)
    return np.where(t7 | (sigma_e < 0.0), np.nan, t63)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = a + m
    t2 = a - m
    t3 = t1 / sigma_v * 0.7071067811865476
    t4 = t2 / sigma_v * 0.7071067811865476
    t5 = np.copysign(0.5, t3)
    t6 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t6 * t5
    t7 = np.copysign(0.5, t4)
    t8 = np.exp(-t4 * t4)
    t4 = special.erfcx(np.abs(t4)) * t8 * t7
    t9 = t5 + t7 - (t3 + t4)
    t8 = 0.3989422804014327 * t8
    t6 = 0.3989422804014327 * t6
    t4 = 0.5 - t7 + t4
    t7 = a * 2.0
    t10 = t8 - t6
    t11 = sigma_v * t10
    t12 = t11 - t1 * t9 - t7 * t4
    t3 = 0.5 - t5 + t3
    t5 = t1 * t3 - t2 * t4
    t13 = t11 + t5
    t14 = t2 * t9 + t11 + t7 * t3
    t15 = sigma_v * 2.0 * t10
    t16 = 2.0 * t5 + t15
    t17 = sigma_e * sigma_e
    t18 = sigma_v * sigma_v
    t19 = t13 * t13
    t20 = t12 * t12
    t21 = t14 * t14
    t22 = t3 * t20 + t4 * t21 - t11 * t16
    t23 = t1 * t6 + t2 * t8
    t24 = sigma_v * t23
    t25 = t9 * (t18 + t19) + t17 + t22 - t24
    t26 = t9 / t25
    t15 = t9 * t13 * 2.0 - t15
    t27 = t15 / t25
    t28 = t9 * t26
    t27 = t27 * t27
    t29 = 0.5 * t27 + t28
    t30 = 6.0 * t18
    t31 = t13 + t16
    t32 = t13 * t31
    t33 = t13 * (t19 + t32)
    t34 = sigma_v * t18
    t35 = 3.0 * t34
    t36 = t1 * t1 * sigma_v
    t37 = t1 * (t35 + t36)
    t34 = 2.0 * t34
    t36 = t34 + t36
    t38 = t2 * t2 * sigma_v
    t34 = t34 + t38
    t39 = t6 * t36 - t8 * t34
    t40 = sigma_v * 4.0 * t10 + 4.0 * t5
    t5 = sigma_v * 3.0 * t10 + 3.0 * t5
    t31 = t13 * (t31 + t5)
    t10 = t18 * t9
    t24 = t10 - t24
    t38 = t2 * (t35 + t38)
    t35 = t17 * t17 * 3.0
    t41 = t18 * t18 * 3.0
    t21 = t20 * t20 * t3 + t21 * t21 * t4 - t11 * t33 - t6 * t37 + t39 * t40
    t23 = t17 * (t9 * (6.0 * t19 + t30) + 6.0 * t22 - sigma_v * 6.0 * t23)
    t21 = t9 * (t19 * t19 + t41) + t35 + t23 + (t31 * t24 + t21 - t8 * t38)
    t23 = 0.5 / t25
    t22 = t21 / t25 * t23 - 0.5
    t28 = t27 * t22 * 0.5 + t28
    t20 = np.abs(sigma_v)
    t42 = np.abs(t1)
    t43 = 2.0 * np.abs(a)
    t44 = t8 + t6
    t45 = t20 * t44
    t12 = np.abs(t12)
    t2 = np.abs(t2)
    t46 = t4 * t2 + t3 * t42
    t47 = t45 + t46
    t13 = np.abs(t13)
    t14 = np.abs(t14)
    t16 = np.abs(t16)
    t48 = 2.0 * t20 * t44
    t49 = 2.0 * t46 + t48
    t11 = np.abs(t11)
    t50 = t45 * t16 + t49 * t11
    t51 = t47 * t13
    t52 = 2.0 * t51
    t53 = t3 * (t9 * t42 + t45 + t43 * t4)
    t3 = t4 * (t9 * t2 + t45 + t43 * t3)
    t43 = t53 * t12 + t3 * t14
    t2 = t6 * t42 + t8 * t2
    t42 = t20 * t2
    t4 = t17 + t50 + t9 * (t18 + t52) + 2.0 * t43 + t42
    t48 = t9 * t47 * 2.0 + t48
    t54 = np.abs(t15) / t25
    t55 = np.abs(t25)
    t15 = t15 / t55
    t56 = t4 / t55
    t15 = t15 * t15
    t26 = t26 * t26 * t4
    t22 = np.abs(t22)
    t49 = t47 * t16 + t13 * t49
    t19 = t11 * (t13 * (t52 + t49) + t47 * np.abs(t32) + t19 * t47 * 3.0)
    t40 = (t6 * np.abs(t36) + t8 * np.abs(t34)) * np.abs(t40)
    t52 = t47 * np.abs(t5) + t13 * (3.0 * t20 * t44 + 3.0 * t46) + t49 + t52
    t2 = 6.0 * t50 + t9 * (12.0 * t51 + t30) + 12.0 * t43 + 6.0 * t20 * t2
    t40 = (4.0 * t20 * t44 + 4.0 * t46) * np.abs(t39) + t40
    t31 = t52 * np.abs(t24) + (t10 + t42) * np.abs(t31)
    t37 = t45 * np.abs(t33) + t19 + t40 + t31 + t6 * np.abs(t37)
    t2 = t9 * (t13 * t13 * t13 * t47 * 4.0 + t41) + t35 + t17 * t2
    t2 = 4.0 * (t12 * t12 * t12 * t53 + t14 * t14 * t14 * t3) + t2
    t23 = (t8 * np.abs(t38) + t37 + t2) / t25 * t23
    t23 = t27 * (np.abs(t21) / t55 * t56 * (2.0 / t55) * 0.5 + t23 + 0.5) * 0.5
    t23 = t48 * t54 * (t22 / t25) + t4 * t15 * (t22 / t55) + t23 + t26
    t26 = np.abs(t28) / t29 * ((t48 / t25 * t54 + t56 * t15 + t26) / t29)
    t26 = 4.0 * (t23 / np.abs(t29) + t26)
    t23 = a > m
    t15 = a < -m
    t56 = np.where(t15, np.nan, np.where(t23, 1.0, np.nan))
    t26 = _refine(_by_quadrature8, t28 / t29, t26, a, m, sigma_e, sigma_v)
    t56 = np.where(t15, 0.0, np.where(t23, 1.0, 0.0)) * t56
    t7 = (np.isnan(t1 + sigma_e + sigma_v) | (t7 < 0.0)) | (sigma_v < 0.0)
    t26 = np.where(t18 == 0.0, t56, t26)
    return np.where(t7 | (sigma_e < 0.0), np.nan, t26)


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0
    t2 = (_u1 - a + t1) / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t4 = np.exp(-t2 * t2)
    t2 = special.erfcx(np.abs(t2)) * t4 * t3
    t5 = t3 + 0.5 - t2
    t6 = (a + _u1 + t1) / sigma_v * 0.7071067811865476
    t7 = np.exp(-t6 * t6)
    t8 = t7 * 0.3989422804014327
    t1 = _u1 + t1
    t9 = np.copysign(0.5, t6)
    t6 = t7 * special.erfcx(np.abs(t6)) * t9
    t2 = t9 - t3 + (t2 - t6)
    t6 = 0.5 - t9 + t6
    t4 = t4 * 0.3989422804014327
    t9 = np.abs(a)
    t3 = np.abs(sigma_v)
    t7 = t5 * t9 + t8 * t3 + t2 * (np.abs(theta) * np.abs(_u0) + np.abs(_u1))
    t2 = a * t5 + sigma_v * t8 + t1 * t2 - a * t6 - sigma_v * t4
    t3 = t6 * t9 + t7 + t4 * t3
    t3 = _refine(_by_quadrature9, t2, t3, a, sigma_v, theta, _u0, _u1)
    t1 = np.where(a < -t1, -a, np.where(a > t1, t1, a))
    t2 = np.isnan(a + sigma_v + theta + _u0 + _u1) | (a * 2.0 < 0.0)
    t3 = np.where(sigma_v * sigma_v == 0.0, t1, t3)
    return np.where(t2 | (sigma_v < 0.0), np.nan, t3)


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t1 = a / t1 * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t1 = t2 + t2 - (t1 + t1)
    t2 = np.isnan(a + sigma_u + sigma_v + theta) | (a * 2.0 < 0.0)
    t2 = (t2 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    return [
        [np.where(t2, np.nan, theta * t1)],
        [np.where(t2, np.nan, t1)],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t1 = a / t1 * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t3 = np.isnan(a + sigma_u + sigma_v + theta) | (a * 2.0 < 0.0)
    t3 = (t3 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    return np.where(t3, np.nan, t2 + t2 - (t1 + t1))


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    t3 = np.sqrt(sigma_v * sigma_v + (t1 + 1.0) * t2)
    t4 = a / t3 * 0.7071067811865476
    t5 = np.exp(-t4 * t4)
    t6 = t5 * 0.3989422804014327
    t7 = t3 * t3 * t3
    t8 = np.copysign(0.5, t4)
    t4 = t5 * special.erfcx(np.abs(t4)) * t8
    t3 = t6 / t3
    t5 = t6 / t7
    t9 = a * sigma_v
    t10 = np.isnan(a + sigma_u + sigma_v + theta) | (a * 2.0 < 0.0)
    t10 = (t10 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    t1 = t8 + t8 - (t4 + t4) - a * t2 * 2.0 * t6 * (t1 / t7)
    t4 = np.where(t10, np.nan, 0.0)
    return [
        [np.where(t10, np.nan, t1), np.where(t10, np.nan, theta * 2.0 * t3), np.where(t10,
                np.nan, -t9 * theta * 2.0 * t5), t4],
        [np.where(t10, np.nan, -a * theta * 2.0 * t6 * (t2 / t7)), np.where(t10, np.nan,
                2.0 * t3), np.where(t10, np.nan, -t9 * 2.0 * t5), t4],
    ]
