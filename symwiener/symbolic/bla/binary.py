"""The BLA of any sensor under a white binary input: a sum over the signs of a few samples."""

from itertools import combinations_with_replacement

from sympy import Add, Expr, ImmutableMatrix

from symwiener.model.input_laws import InputLaw
from symwiener.model.laws import Law
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.signals import combined, mean_of_m, sign_patterns
from symwiener.symbolic.size import written_size
from symwiener.symbolic.sums import NoClosedForm

MAX_MEAN_SIZE = 400  # of a μ that is repeated for every pattern
MAX_COVARIANCE_LAGS = 3

Signs = tuple[int, ...]  # of u(t), u(t − 1), …


class SignPatterns:
    def __init__(self, model: Wiener, law: InputLaw, lags: int) -> None:
        if model.extensions or not isinstance(law, Law):
            raise NoClosedForm("The sensor is not a polynomial.")
        if not law.is_two_point or law.is_filtered or not model.transfer.is_fir:
            raise NoClosedForm("The sensor is not a polynomial.")
        self.model, self.law, self.lags = model, law, lags
        self._forms, self._taps = conditional_forms(model), model.transfer.numerator
        self._patterns = sign_patterns(len(self._taps))
        if written_size([self._forms.mean]) > MAX_MEAN_SIZE:
            raise NoClosedForm("The sum over a binary input is too large to write out.")
        self._means = self._at_each(self._forms.mean)

    def gain(self) -> Expr:
        return _mean([*self._at_each(self._forms.slope("mean", m)).values()])

    def bla(self, lags: int | None = None) -> list[Expr]:
        def entry(lag: int) -> Expr:
            return _mean([mean * sum(signs[lag : lag + 1]) for signs, mean in self._means.items()])

        return [entry(lag) / self.law.std for lag in range(lags or self.lags)]

    def autocovariance(self, lag: int) -> Expr:
        """That of y, if v and e are white."""
        size, level = len(self._taps), _mean([*self._means.values()])
        pairs = _overlapping(self._patterns, lag) if lag < size else []
        shared = _mean([(self._means[a] - level) * (self._means[b] - level) for a, b in pairs])
        return shared if lag else shared + _mean([*self._at_each(self._forms.variance).values()])

    def covariance(self) -> ImmutableMatrix:
        """Σ = Σ_τ E[φ(t) ε(t) ε(t − τ) φ(t − τ)ᵀ]/σu⁴, as for a polynomial."""
        size, model = max(self.lags, len(self._taps)), self.model
        if size > MAX_COVARIANCE_LAGS or not (model.v.is_white and model.e.is_white):
            raise NoClosedForm("The covariance is closed only for white noise and a few lags.")
        beta, level = tuple(self.bla()), _mean([*self._means.values()])
        patterns, variances = sign_patterns(size), self._at_each(self._forms.variance)
        own = {signs: signs[: len(self._taps)] for signs in patterns}
        errors = {
            s: self._means[own[s]] - level - self.law.std * combined(beta, s) for s in patterns
        }
        upper = {}
        for k, j in combinations_with_replacement(range(self.lags), 2):
            terms = [_mean([s[k] * s[j] * (errors[s] ** 2 + variances[own[s]]) for s in patterns])]
            for delay in range(1, size):
                pairs = _overlapping(patterns, delay)
                terms.append(
                    _mean([(a[k] * b[j] + a[j] * b[k]) * errors[a] * errors[b] for a, b in pairs])
                )
            upper[k, j] = Add(*terms) / self.law.var
        return ImmutableMatrix(self.lags, self.lags, lambda k, j: upper[min(k, j), max(k, j)])

    def _at_each(self, form: Expr) -> dict[Signs, Expr]:
        centre, std = mean_of_m(self.model, self.law), self.law.std
        return {
            s: form.xreplace({m: centre + std * combined(self._taps, s)}) for s in self._patterns
        }


def _overlapping(patterns: list[Signs], delay: int) -> list[tuple[Signs, Signs]]:
    """The patterns now and `delay` samples ago that agree on the samples they share."""
    return [(a, b) for a in patterns for b in patterns if a[delay:] == b[: len(b) - delay]]


def _mean(values: list[Expr]) -> Expr:
    return Add(*values) / max(len(values), 1)
