"""What each estimator of the dynamics tends to: its covariance times N, and its bias."""

from functools import cache, lru_cache, partial
from itertools import product
from typing import Any

import mpmath
from sympy import (
    Abs,
    Add,
    Expr,
    Function,
    ImmutableMatrix,
    Max,
    Min,
    Mul,
    Piecewise,
    Rational,
    S,
    Symbol,
    Tuple,
)

from symwiener.errors import SymwienerError
from symwiener.forms.bla import MAX_LAGS, bla_forms, numerical_form
from symwiener.forms.numerical import (
    expectation_of,
    numerical_parts,
    require_numbers,
    symbols_under,
)
from symwiener.model.dynamics import Transfer
from symwiener.model.input_laws import InputLaw
from symwiener.model.names import parameter_names
from symwiener.model.paths import Path, U
from symwiener.model.symbols import m, q, t, u
from symwiener.model.wiener import Wiener
from symwiener.symbolic.bias import DEGREES, Mean, bias_terms
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.conditional import ConditionalForms, conditional_forms
from symwiener.symbolic.input_mean import Factor, Factors, InputMean
from symwiener.symbolic.rational import singular
from symwiener.symbolic.sandwich import MAX_INVERTED, SandwichForms, shared
from symwiener.symbolic.signals import dynamic_parameters
from symwiener.symbolic.small_noise import SmallNoise
from symwiener.symbolic.sums import NoClosedForm
from symwiener.symbolic.textbook import InputExpectation, labelled_forms

PER_SAMPLE = ("ml", "qef", "qml", "pem", "pem-unweighted")
OVER_THE_LAW = ("ii", "ii-unweighted", "ii-zero")
INDIRECT = (*OVER_THE_LAW, "ii-conditional", "ii-simulated")
SIMULATIONS = 10  # of ii-simulated, by default


class Asymptotics:
    """With `explicit`, a mean that is not closed is an integral or a sum, which code can hold."""

    def __init__(
        self, model: Wiener, law: InputLaw, lags: int | None, explicit: bool = False
    ) -> None:
        self.model, self.law, self._lags, self._is_explicit = model, law, lags, explicit
        self.theta = tuple(map(Symbol, dynamic_parameters(model)))
        if not self.theta:
            raise SymwienerError("the dynamics have no parameters, so there is nothing to estimate")
        others = {
            *parameter_names([model.sensor, model.offset, *(p.actuator for p in model.paths)])
        }
        others |= {*model.v.parameters, *model.e.parameters, *law.parameters}
        if both := [one for one in self.theta if one.name in others]:
            raise SymwienerError(
                f"these forms take all but the dynamics as known, and {both[0]} is in both; "
                "use sw.accuracy"
            )
        self._input, self._gradients = InputMean(model, law), [Factor((p,)) for p in self.theta]

    def sandwich(self, method: str) -> SandwichForms:
        if method in OVER_THE_LAW:
            return self._indirect(method)
        self._require_formula(method)
        return self._from_moments(method, conditional_forms(self.model), self.mean)

    def written(self, method: str) -> SandwichForms:
        """For print. A mean that is not closed is written in the labels of the forms."""
        exact = self.sandwich(method)
        if self.is_written_at_a_level(method):

            def at_level(h: Expr, factors: Factors) -> Expr:
                return h * self._input.closed(S.One, factors)

            return self._from_moments(method, labelled_forms(self.model), at_level)
        if method in OVER_THE_LAW or not numerical_parts([*exact.slope, *exact.spread]):
            return exact

        def mean(h: Expr, factors: Factors) -> Expr:
            return InputExpectation(Mul(h, *map(self._signal, factors)))

        return self._from_moments(method, labelled_forms(self.model), mean)

    def is_written_at_a_level(self, method: str) -> bool:
        """Whether m is constant, and the forms of one sample too long to multiply out there."""
        is_long = method == "ml" or conditional_forms(self.model).route != "moments"
        return self._input.is_constant and method in PER_SAMPLE and is_long

    def covariance_series(self, method: str, order: int) -> ImmutableMatrix:
        """The weights are expanded before they are averaged, so a polynomial's terms are closed."""
        noise = SmallNoise(self.model, order, self.law.parameters)
        if method in OVER_THE_LAW:
            form = Asymptotics(noise.model, self.law, self._lags)._indirect(method).nested()
            return form.applyfunc(noise.summed)
        self._require_formula(method)
        forms, fisher = noise.smooth, None
        if method == "ml":
            terms = noise.fisher(self.model.sensor)
            fisher = Add(*(term * noise.small**k for k, term in terms.items()))
        expanded = cache(noise.terms)

        def mean(h: Expr, factors: Factors) -> Expr:
            if min(expanded(h), default=0) < 0:
                raise NoClosedForm("With no e the weights have no series; give e a variance.")
            return Add(*(self.mean(c, factors) * noise.small**k for k, c in expanded(h).items()))

        return self._from_moments(method, forms, mean, fisher).nested().applyfunc(noise.summed)

    def bias(self, method: str, order: int) -> ImmutableMatrix:
        noise = SmallNoise(self.model, order, self.law.parameters)
        if method in (*PER_SAMPLE, *INDIRECT, "ii-oe"):  # these are consistent
            return ImmutableMatrix.zeros(len(self.theta), 1)
        if method not in DEGREES:
            raise _unknown(method, (*DEGREES, *PER_SAMPLE, *INDIRECT))

        def mean(h: Expr, factors: Factors) -> Expr:
            constant, rest = h.as_independent(m, as_Add=False)  # so that equal means can cancel
            return constant * self.mean(rest, factors)

        terms = bias_terms(noise, method, self.theta, cache(mean))
        return shared(ImmutableMatrix([Add(*series) for series in terms]))

    def mean(self, h: Expr, factors: Factors) -> Expr:
        """E[h(m) x₁ ⋯ xₙ] over the input."""
        try:
            return self._input.closed(h, factors)
        except NoClosedForm as error:
            require_numbers(self.model, self.law, error)
        if _is_redundant(self.model.paths, self.theta):  # which no symbol would show from here
            raise singular()
        if self._is_explicit or len(factors) > 2 or any(len(one.by) > 1 for one in factors):
            return self._input.explicit(h, factors)
        body = Mul(h, *map(self._signal, factors))
        table = partial(_numbers, self.model, self.law, h, factors)
        return expectation_of(body, symbols_under(self.model, self.law), table)

    def _signal(self, factor: Factor) -> Expr:
        """The signal in u(t), u(t − 1), …, or by the name ψ if it holds every past input."""
        if not factor.by:
            signal = Function(f"u{factor.input + 1}") if len(self.model.paths) > 1 else u
            drive = self.model.paths[factor.input].actuator.xreplace({U: signal(t - factor.lag)})
            return drive - self._input.sources[factor.input].level
        if self.model.extensions or not self.model.transfer.is_fir:
            return Function(f"psi_{factor.by[0]}")(t)
        slope = derivative(self.model.dynamics, *factor.by)
        return Add(*(g * u(t - lag) for lag, g in enumerate(Transfer.of(slope).numerator)))

    def _require_formula(self, method: str) -> None:
        if method in (*DEGREES, "ii-oe"):
            raise SymwienerError(
                f"the spread of {method} is taken about a biased limit, which has no formula; "
                "sw.accuracy gives its numbers"
            )
        if method not in (*PER_SAMPLE, *INDIRECT):
            raise _unknown(method, (*PER_SAMPLE, *INDIRECT))
        if not (self.model.v.is_white and self.model.e.is_white):
            raise SymwienerError(
                f"the formula for {method} needs white v and e; sw.accuracy gives its numbers"
            )

    def _from_moments(
        self, method: str, forms: ConditionalForms, mean: Mean, fisher: Expr | None = None
    ) -> SandwichForms:
        def gram(h: Expr, rows: list[Factor], columns: list[Factor]) -> ImmutableMatrix:
            entry = cache(lambda pair: mean(h, pair))
            pairs = ((a, b) for a in rows for b in columns)
            entries = [entry(tuple(sorted(pair, key=str))) for pair in pairs]
            return ImmutableMatrix(len(rows), len(columns), entries)

        psi, slope = self._gradients, forms.slope("mean", m)
        if method in INDIRECT:  # Z = Φ, whose own Gram matrix cancels
            pairs = product(range(len(self.model.paths)), self.regression(method))
            phi = [Factor(lag=lag, input=number) for number, lag in pairs]
            inflation = 1 + Rational(int(method == "ii-simulated"), SIMULATIONS)
            spread = gram(inflation * forms.variance, phi, phi)
            return SandwichForms("weighted", gram(slope, phi, psi), spread)
        if method == "pem-unweighted":
            weights = [slope**2, slope**2 * forms.variance]
        elif method == "qml":
            weights = [forms.fim, forms.score_variance]
        elif method == "ml":
            weights = [forms.fisher if fisher is None else fisher]
        else:
            weights = [forms.pem_information if method == "pem" else forms.qef_information]
        bread, *meat = (gram(h, psi, psi) for h in weights)
        return (
            SandwichForms("plain", bread, *meat)
            if meat
            else SandwichForms("efficient", bread, bread)
        )

    def _indirect(self, method: str) -> SandwichForms:
        """With G = ∂β/∂θ and Σ, equations (10) and (11)."""
        forms = bla_forms(self.model, self.law, (lags := self.regression(method)).stop)
        rows = [row for row in range(forms.size) if row % lags.stop in lags]
        columns = [self.model.parameters.index(one.name) for one in self.theta]
        if self.law.is_white:
            jacobian, sigma = forms.bla_jacobian[rows, columns], forms.bla_cov[rows, rows]
        else:  # where a regression on fewer lags has other coefficients
            numerical = partial(numerical_form, self.model, self.law, first=lags.start)
            jacobian = numerical("bla_jacobian", (len(rows), len(self.theta)))
            sigma = numerical("bla_cov", (len(rows), len(rows)))
        return SandwichForms("weighted" if method == "ii" else "unweighted", jacobian, sigma)

    def regression(self, method: str) -> range:
        """The lags of the auxiliary model, from the delay of the dynamics on."""
        first, stop, fewest = MAX_LAGS, bla_forms(self.model, self.law, self._lags).lags, 0
        for source in self._input.sources:
            taps = source.transfer.numerator
            used = [lag for lag, tap in enumerate(taps) if tap != 0] or [0]
            # As few as there are parameters. A first tap that is known shows no pole.
            count = max(sum(map(source.dynamics.has, self.theta)), 1)
            count += not source.transfer.is_fir and taps[used[0]].is_number
            first = min(first, used[0])
            fewest = max(fewest, used[:count][-1] + 1 + count - len(used[:count]))
        if method == "ii-zero" and self._lags is None:
            stop = fewest
        if (count := max(stop - first, 0) * len(self.model.paths)) < len(self.theta):
            raise SymwienerError(
                f"lags={stop} leaves {count} coefficients after the delay, for "
                f"{len(self.theta)} parameters; ask for more"
            )
        return range(first, stop)


@lru_cache(maxsize=64)
def _is_redundant(paths: tuple[Path, ...], theta: tuple[Symbol, ...]) -> bool:
    """Whether the gradients of G are dependent, as in a b/q, at a point that is not special."""
    dynamics = Tuple(*(path.dynamics for path in paths))
    if not 1 < len(theta) <= MAX_INVERTED or dynamics.has(Piecewise, Abs, Max, Min):
        return False
    point = {one: Rational(7 + 4 * k, 61 + 6 * k * k) for k, one in enumerate(theta)}
    gradients = [[derivative(g, one).xreplace(point) for one in theta] for g in dynamics]
    shifts = (1 + Rational(k + 1, 997) for k in range(len(theta)))
    rows = [
        [one.xreplace({q: shift}).evalf(300) for one in row]
        for shift in shifts
        for row in gradients
    ]
    if not all(entry.is_real for row in rows for entry in row):
        return False
    with mpmath.workdps(300):
        sizes = mpmath.svd_r(mpmath.matrix(rows), compute_uv=False)
        return bool(min(sizes) <= max(sizes) * mpmath.mpf(10) ** -280)


def _unknown(method: object, known: tuple[str, ...]) -> SymwienerError:
    return SymwienerError(f"there is no method {method!r} here; choose from {', '.join(known)}")


def _numbers(
    model: Wiener, law: InputLaw, h: Expr, factors: Factors, point: tuple[float, ...]
) -> Any:
    from symwiener.forms.input_numbers import input_mean  # loads NumPy

    return input_mean(model, law, h, factors, point)
