"""The forms of one sample as a person writes them: through raw moments, and through each other.

They come from the same route as the forms that are evaluated, but they would cancel in floats.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, combinations, pairwise

from sympy import (
    EXRAW,
    Add,
    Dummy,
    Expr,
    Function,
    Integral,
    Mul,
    Piecewise,
    Poly,
    S,
    Sum,
    Symbol,
    exp,
    sign,
)

from symwiener.model.notation import Label
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import derivative, taylor_coefficients
from symwiener.symbolic.conditional import ConditionalForms, conditional_forms
from symwiener.symbolic.normal import Clip, NormalMass, Phi, negated, phi
from symwiener.symbolic.rational import factored
from symwiener.symbolic.size import written_size

MAX_COLLECTED = 1500  # symbols and operations

LABELS = {
    "mean": Label.of("μ(m)", r"\mu(m)"),
    "variance": Label.of("C(m)", "C(m)"),
    "third_moment": Label.of("M₃(m)", "M_{3}(m)"),
    "fourth_moment": Label.of("M₄(m)", "M_{4}(m)"),
    "mean_slope": Label.of("μ′(m)", r"\mu'(m)"),
    "variance_slope": Label.of("C′(m)", "C'(m)"),
    "fim": Label.of("FIM(m)", r"\mathrm{FIM}(m)"),
    "kappa": Label.of("κ(m)", r"\kappa(m)"),
    "gamma": Label.of("γ(m)", r"\gamma(m)"),
    "gamma_no_skew": Label.of("γ₀(m)", r"\gamma_{0}(m)"),
    "fisher": Label.of("I(m)", "I(m)"),
    "level": Label.of("m", "m"),  # under a constant input
}


class InputExpectation(Function):
    """E[…] over the input, in print."""

    def averaged(self) -> Expr:
        return self.args[0]


class LabelledForms(ConditionalForms):
    """Each form is its label, so that the formulas that combine them come out in the labels."""

    def __init__(self, model: Wiener) -> None:
        super().__init__(model)
        vars(self).update(LABELS)
        self._exact, self.definition = conditional_forms(model), cache(self._definition)

    def slope(self, name: str, variable: Symbol) -> Expr:
        return S.Zero if self._exact.slope(name, variable) == 0 else LABELS[f"{name}_slope"]

    def _definition(self, name: str) -> Expr:
        """The shortest way to write the form."""
        exact = self._exact
        if name == "fisher":
            return without_guards(exact.fisher)
        if name.endswith("_slope"):
            form = exact.slope(name.removesuffix("_slope"), m)
        else:
            form = getattr(exact, name)
        if exact.route == "moments":
            return form
        return _shortest(form, self._from_raw_moments(name))

    def _from_raw_moments(self, name: str) -> Expr:
        e, raw = self.e, lambda order: collected(self._exact.raw_moment(order))
        mean, spread, skew = self.mean - e.mean, self.variance - e.variance, e.cumulant(3)
        formulas: dict[str, Callable[[], Expr]] = {
            "mean": lambda: raw(1) + e.mean,
            "variance": lambda: raw(2) - mean**2 + e.variance,
            "third_moment": lambda: raw(3) - 3 * mean * spread - mean**3 + skew,
            "fourth_moment": lambda: (
                raw(4)
                - 4 * mean * (self.third_moment - skew)
                + Mul(6, spread, e.variance - mean**2)
                - mean**4
                + e.moment(4)
            ),
            "mean_slope": lambda: collected(derivative(self._exact.raw_moment(1), m)),
            "variance_slope": lambda: (
                collected(derivative(self._exact.raw_moment(2), m))
                - 2 * mean * self.slope("mean", m)
            ),
        }
        if name in formulas:
            return formulas[name]()
        fim = vars(ConditionalForms)["fim"].func(self)
        return (
            fim
            if name == "fim"
            else vars(ConditionalForms)[name].func(self).xreplace({fim: self.fim})
        )


labelled_forms = lru_cache(maxsize=64)(LabelledForms)


def without_guards(form: Expr) -> Expr:
    """Without the cases that only keep floats from 0/0, or quadrature from a silent miss."""

    def is_guard(node: Expr) -> bool:
        return (
            isinstance(node, Piecewise)
            and node.args[0][1].has(Integral, Sum, Phi, NormalMass, exp, phi)
            and node.args[-1][0] in (S.Zero, S.NaN)
        )

    return form.replace(is_guard, lambda node: node.args[0][0])


def collected(form: Expr) -> Expr:
    """With Φ(z) + Φ(−z) = 1 used, and one term for each Φ and φ, if that is shorter."""
    if written_size([form]) > MAX_COLLECTED or form.has(Piecewise, Integral, Sum):
        return form
    if not form.has(Phi, phi, NormalMass, Clip):
        return form
    if cases := _by_cases(form):
        return Piecewise(*cases, evaluate=False) if len(cases) > 1 else cases[0][0]
    if form.is_Mul:
        return Mul(*map(collected, form.args))
    plain = form.replace(NormalMass, lambda a, b: Phi(b) - Phi(a)).replace(Phi, _rising)
    atoms = sorted(plain.atoms(Phi, phi, Clip, exp), key=Expr.sort_key)
    hidden = {atom: Dummy() for atom in atoms}
    if not atoms or not (inner := plain.xreplace(hidden)).is_polynomial(*hidden.values()):
        return _shortest(form, plain)
    weights = {
        Mul(*(_oriented(atom) ** n for atom, n in zip(atoms, powers, strict=True))): factored(
            [weight]
        )[0]
        for powers, weight in Poly(inner, *hidden.values(), domain=EXRAW).terms()
    }
    for a, b in combinations([atom for atom in weights if isinstance(atom, Phi)], 2):
        if a in weights and b in weights and factored([weights[a] + weights[b]])[0] == 0:
            # The mass runs upwards, where the order of its ends is plain.
            gap = factored([a.args[0] - b.args[0]])[0]
            upper, lower = (b, a) if gap.could_extract_minus_sign() else (a, b)
            del weights[lower]
            weights[NormalMass(lower.args[0], upper.args[0])] = weights.pop(upper)
    return _shortest(Add(*(_term(weight, atom) for atom, weight in weights.items())), form)


def _by_cases(form: Expr) -> list[tuple[Expr, Expr]] | None:
    """A formula for each range of m, in place of the clipped edges of a uniform or Laplace v."""
    clips = {clip: taylor_coefficients(clip.args[0], S.Zero, m) or [] for clip in form.atoms(Clip)}
    if not clips or any(len(line) != 2 for line in clips.values()):
        return None
    sizes = {Symbol("sigma_v"): Dummy(positive=True)}
    ends = {
        ((end - start) / slope).expand()
        for clip, (start, slope) in clips.items()
        for end in clip.args[1:]
        if end.is_finite
    }
    gaps = {(a, b): (a - b).xreplace(sizes).is_positive for a in ends for b in ends}
    if None in gaps.values():  # the parameters decide their order
        return None
    edges = sorted(ends, key=lambda a: sum(gaps[a, b] for b in ends))
    inside = [edges[0] - 1, *((a + b) / 2 for a, b in pairwise(edges)), edges[-1] + 1]
    cases: list[tuple[Expr, Expr]] = []
    for point, test in zip(inside, [*(m < edge for edge in edges), S.true], strict=True):
        values = {}
        for clip in clips:
            z, lower, upper = clip.args
            at = z.xreplace({m: point}).xreplace(sizes).expand()
            sides = ((lower - at).is_extended_positive, (at - upper).is_extended_positive)
            if None in sides:
                return None
            values[clip] = lower if sides[0] else upper if sides[1] else z
        for step in form.atoms(sign):  # from the slope of a clipped edge
            if (
                side := sign(step.args[0].xreplace({m: point}).xreplace(sizes).expand())
            ).is_Integer:
                values[step] = side
        expanded = form.xreplace(values).expand()
        value = _shortest(expanded, factored([form.xreplace(values)])[0])
        if cases and cases[-1][0].expand() == expanded:
            cases.pop()
        cases.append((value, test))
    return cases


def _shortest(*forms: Expr) -> Expr:
    return min(forms, key=lambda form: written_size([form]))


def _falls(z: Expr) -> bool:
    """Whether the highest power of m, or else z itself, has a minus sign."""
    return bool((taylor_coefficients(z, S.Zero, m) or [z])[-1].could_extract_minus_sign())


def _rising(z: Expr) -> Expr:
    return 1 - Phi(negated(z)) if _falls(z) else Phi(z)


def _oriented(atom: Expr) -> Expr:
    """φ of the same argument as its Φ."""
    is_mirrored = isinstance(atom, phi) and _falls(atom.args[0])
    return phi(negated(atom.args[0]), evaluate=False) if is_mirrored else atom


def _term(weight: Expr, atom: Expr) -> Expr:
    """−(m + a) Φ, and not (−m − a) Φ."""
    factors = [
        (-1, -one) if one.is_Add and _falls(one) else (one,) for one in Mul.make_args(weight)
    ]
    return Mul(*chain(*factors), atom)
