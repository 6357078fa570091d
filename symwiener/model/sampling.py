"""A filter in s as the filter in q that has the same samples when its input is held.

The step response of G is a sum of modes tʲ exp(λt), by partial fractions. Its differences are the
impulse response in q, whose poles are exp(λ dt). That times the denominator is the numerator.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from math import factorial, inf, nan
from typing import Any, NamedTuple

import sympy as sp
from sympy import Add, Dummy, Expr, Float, Mul, Piecewise, Rational, S, exp

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.continuous import ContinuousTransfer, is_in_s
from symwiener.model.dynamics import Polynomial
from symwiener.model.grammar import blame
from symwiener.model.laws import Law
from symwiener.model.symbols import q, s
from symwiener.model.text import to_text
from symwiener.model.wiener import Wiener

_CRITICAL = Rational(1, 10**6)  # of (rt)², below which two terms give cosh rt to rounding

Mode = Callable[[Rational, Expr], Expr]  # at a time: some whole steps, and the rest
Values = tuple[tuple[str, float], ...]


class _Factor(NamedTuple):
    """s − centre, or with a `square` (s − centre)² − square, whose roots may be real or complex."""

    centre: Expr
    square: Expr | None = None

    @property
    def expression(self) -> Expr:
        return s - self.centre if self.square is None else (s - self.centre) ** 2 - self.square

    def section(self, dt: Rational) -> Polynomial:
        """The factor in q⁻¹ that has these poles."""
        if self.square is None:
            return S.One, -self.mode(0, False, dt)
        return S.One, -2 * self.mode(0, False, dt), exp(2 * self.centre * dt)

    def mode(self, power: int, is_odd: bool, steps: Rational, rest: Expr = S.Zero) -> Expr:
        """tᵖ exp(centre·t), times cosh rt or sinh(rt)/r for a pair with r² = square."""
        decay = exp(self.centre * steps) * exp(self.centre * rest)  # apart, so that terms cancel
        return (steps + rest) ** power * decay * self._swing(is_odd, steps + rest)

    def _swing(self, is_odd: bool, t: Expr) -> Expr:
        if (square := self.square) is None or t == 0:
            return S(int(not is_odd))

        def wave(sign: int) -> Expr:
            # Both are even in r, so a squared parameter may leave the root with either sign.
            positive, back = sp.posify(sign * square)
            r = sp.sqrt(positive).xreplace(back)
            r = sp.sqrt(sign * square) if r.has(sp.I) else r
            even, odd = (sp.cosh, sp.sinh) if sign > 0 else (sp.cos, sp.sin)
            return odd(r * t) / r if is_odd else even(r * t)

        real = square.xreplace({one: Dummy(real=True) for one in square.free_symbols})
        if real.is_nonnegative or real.is_nonpositive:
            return wave(1 if real.is_nonnegative else -1)
        near = t + square * t**3 / 6 if is_odd else 1 + square * t**2 / 2
        size = square * t**2
        return Piecewise((wave(-1), size < -_CRITICAL), (wave(1), size > _CRITICAL), (near, True))


def checked_step(dt: Any) -> float:
    """In seconds, from a number of them or a duration."""
    try:
        if type(dt).__name__ == "timedelta64":  # known by its name, so that NumPy need not load
            step = float(dt / type(dt)(1, "s")) if "[" in dt.dtype.name else nan  # with a unit
        else:
            step = float(dt.total_seconds() if hasattr(dt, "total_seconds") else dt)
    except (TypeError, ValueError):
        step = nan
    if type(dt).__name__ == "bool" or not 0 < step < inf:
        raise SymwienerError(f"dt must be a positive number of seconds, not {dt!r}.")
    return step


@lru_cache(maxsize=256)
def sampled_model(model: Wiener, dt: float | None, near: Values = ()) -> Wiener:
    """The model with its dynamics and its noises in q. It has the same parameters.

    An unknown dead time stays a symbol, within the step in which it lies at the values `near`.
    """
    if model.is_continuous:
        if dt is None:
            raise SymwienerError(
                "the dynamics are in s, so this needs the sampling interval; give dt="
            )
        with blame("dynamics", None):
            paths = {path.name: sampled(path.dynamics, dt, near) for path in model.paths}
        model = model.replace(dynamics=paths if model.inputs else paths[None])
    return with_sampled_noise(model, dt)


def dead_time_spans(model: Wiener, dt: float, near: Values) -> list[tuple[Expr, Expr, Expr]]:
    """Each unknown dead time, and the two ends of the step for which it is sampled."""
    in_s = (path.dynamics for path in model.paths if is_in_s(path.dynamics))
    delays = dict.fromkeys(ContinuousTransfer.of(dynamics).delay for dynamics in in_s)
    wholes = {one: int(_in_samples(one, dt, near)) for one in delays if one.free_symbols}
    return [(one, k * _decimal(dt), (k + 1) * _decimal(dt)) for one, k in wholes.items()]


@lru_cache(maxsize=256)
def with_sampled_noise(model: Wiener, dt: float | None) -> Wiener:
    if not (model.v.is_continuous or model.e.is_continuous):
        return model
    return model.replace(v=sampled_law(model.v, dt, "v"), e=sampled_law(model.e, dt, "e"))


@lru_cache(maxsize=256)
def sampled_law(law: Law, dt: float | None, signal: str) -> Law:
    """White noise of intensity `var` is that of variance var/dt, held over each step."""
    if not law.is_continuous:
        return law
    if dt is None:
        raise SymwienerError(
            f"the filter of {signal} is in s, so it needs one sampling interval: give dt=, or "
            "stamps t= with even steps; with uneven ones, leave the filter out or resample the data"
        )
    with blame(f"the filter of {signal}", None):
        return law.held(sampled(law.filter, dt), _decimal(dt))


@lru_cache(maxsize=256)
def sampled(expr: Expr, dt: float, near: Values = ()) -> Expr:
    """The zero-order-hold equivalent. Where the poles are numbers, so are its coefficients."""
    if not is_in_s(expr):
        return expr
    transfer, step = ContinuousTransfer.of(expr), _decimal(dt)
    samples = _in_samples(transfer.delay, dt, near)
    limits.TAPS.check(int(samples))
    whole, poles = int(samples), Counter({_Factor(S.Zero): transfer.integrators})
    for section in transfer.sections:
        poles.update(_factors(section))
    denominator = reduce(_product, (one.section(step) for one in poles.elements()), (S.One,))
    # A dead time that ends between two samples puts the response one lag later, and a part ahead.
    is_between = bool(samples != whole or transfer.delay.free_symbols)
    delay = transfer.delay if transfer.delay.free_symbols else samples * step
    rest = (whole + int(is_between)) * step - delay
    times = [lag * step for lag in range(-is_between, len(denominator))]
    taps: list[list[Expr]] = [[] for _ in times]
    for power, size in enumerate(transfer.numerator):
        if size != 0:
            own = _numerator(power, poles, _product(denominator, (S.One, -S.One)), times, rest)
            for terms, tap in zip(taps, own, strict=True):
                terms.append(size * tap)
    below = (
        _in_delays(map(_rounded, one.section(step)), 0) ** count for one, count in poles.items()
    )
    return _in_delays((Add(*terms) for terms in taps), whole) / Mul(*below)


def _in_samples(delay: Expr, dt: float, near: Values) -> Rational:
    seconds = delay.xreplace({sp.Symbol(name): Float(value) for name, value in near})
    if seconds.free_symbols:
        value = f"{min(map(str, seconds.free_symbols))}={1.5 * dt:g}"
        raise SymwienerError(
            f"the dead time {to_text(delay)} decides which samples a formula holds; fix it, as in "
            f"model.subs({value}), or keep it for one sampling interval, as in forms.near({value})"
        )
    if not seconds.is_nonnegative:
        raise SymwienerError(f"the dead time {to_text(delay)} cannot be negative")
    return _decimal(float(seconds) / dt)


def _numerator(
    power: int,
    poles: Counter[_Factor],
    differences: Polynomial,
    times: Sequence[Rational],
    rest: Expr,
) -> list[Expr]:
    """That of sᵖ/poles: its step response a `rest` after these times, then `differences`."""
    columns: list[list[Expr]] = [[] for _ in times]
    for size, mode in _step_response(power, poles):
        filtered = _product(differences, [mode(t, rest) if t >= 0 else S.Zero for t in times])
        for terms, value in zip(columns, filtered, strict=False):
            terms.append(size * value)
    order = len(differences) - 2
    first = S(int(power == order and times[0] == 0))  # which the modes give only by cancelling
    return [first, *(_rounded(Add(*terms)) for terms in columns[1:])]


def _step_response(power: int, poles: Counter[_Factor]) -> Iterator[tuple[Expr, Mode]]:
    """The residues of sᵖ⁻¹ exp(st)/poles. Those of a pair are joined, so that they are real."""
    poles, r = poles + Counter([_Factor(S.Zero)]), Dummy("r")
    for factor, count in poles.items():
        rest = s**power / Mul(*(one.expression**n for one, n in poles.items() if one != factor))
        root = factor.centre
        if factor.square is not None:
            rest, root = rest / (s - root + r) ** count, root + r
        for j in range(count):
            order = count - 1 - j
            size = rest.diff(s, order).xreplace({s: root}) / (factorial(order) * factorial(j))
            if factor.square is None:
                yield sp.factor(size), partial(factor.mode, j, False)
                continue
            mirrored = size.xreplace({r: -r})
            for is_odd, part in ((False, size + mirrored), (True, r * (size - mirrored))):
                in_square = sp.cancel(part).xreplace({r: sp.sqrt(factor.square)})
                yield sp.factor(in_square), partial(factor.mode, j, is_odd)


def _factors(section: Polynomial) -> Iterator[_Factor]:
    written = Add(*(c * s**k for k, c in enumerate(section)))
    exact = written.xreplace({one: Rational(repr(float(one))) for one in written.atoms(Float)})
    for part, count in sp.factor_list(sp.numer(sp.together(exact)))[1]:
        lead, *rest = (polynomial := sp.Poly(part, s)).all_coeffs()
        if len(rest) == 1:
            found = [_Factor(sp.factor(-rest[0] / lead))]
        elif len(rest) == 2:
            centre = sp.factor(-rest[0] / (2 * lead))
            found = [_Factor(centre, sp.factor(centre**2 - rest[1] / lead))]
        elif rest and polynomial.free_symbols != {s}:
            raise SymwienerError(
                f"the roots of a factor of degree {len(rest)} have no formula; write it as factors "
                "of the first and second order, or give its coefficients numbers with subs"
            )
        else:
            roots = polynomial.nroots(n=20, maxsteps=500) if rest else []
            pairs = (map(Rational, map(str, root.as_real_imag())) for root in roots)
            found = [_Factor(x, -(y**2) if y else None) for x, y in pairs if y >= 0]
        yield from found * count


def _product(left: Sequence[Expr], right: Sequence[Expr]) -> Polynomial:
    """Term by term, so that like exponentials merge and cancel."""
    columns: list[list[Expr]] = [[] for _ in range(len(left) + len(right) - 1)]
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            columns[i + j] += [x * y for x in Add.make_args(a) for y in Add.make_args(b)]
    return tuple(Add(*terms) for terms in columns)


def _rounded(value: Expr) -> Expr:
    """Only at the end, since the modes of nearly equal poles cancel to many digits."""
    if value.free_symbols:
        return sp.gcd_terms(value, clear=False, fraction=False)
    return value if value.is_Rational else Float(float(value.evalf(20, maxn=1000)))


def _in_delays(coefficients: Iterator[Expr], first: int) -> Expr:
    return Add(*(c * q**-lag for lag, c in enumerate(coefficients, first)))


def _decimal(value: float) -> Rational:
    """So that 0.3 is three steps of 0.1, and a step from time stamps loses its rounding."""
    return Rational(f"{value:.12g}")
