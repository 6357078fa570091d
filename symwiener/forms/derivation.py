"""`derive`, and the closed forms that it returns."""

from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from sympy import Expr, ImmutableMatrix

from symwiener.errors import SymwienerError
from symwiener.model.latex import Latex
from symwiener.model.laws import Law
from symwiener.model.statement import law_line, model_lines, shown
from symwiener.model.wiener import Wiener
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.pieces import conditions

if TYPE_CHECKING:
    from symwiener.forms.bla import BlaForms
    from symwiener.forms.compile.keywords import FormFunction

CONDITIONAL = {
    "mean": "Mean of y given m",
    "variance": "Variance of y given m",
    "third_moment": "Third central moment of y given m",
    "fourth_moment": "Fourth central moment of y given m",
    "fim": "Gaussian information about m, from the exact moments",
    "fim_taylor1": "Gaussian information about m, to first order in v",
    "fim_taylor2": "Gaussian information about m, to second order in v",
    "kappa": "Kurtosis scaling",
    "gamma": "Variance scaling",
    "gamma_no_skew": "Variance scaling without the skew term, as published",
    "predictor": "Mean of y given the input",
}
AVERAGED = {
    "bla": "Best linear approximation, one entry for each lag",
    "bla_gain": "Bussgang's gain",
    "bla_jacobian": "Derivative of the BLA in the parameters",
    "bla_cov": "Long-run covariance of the estimated BLA",
}

QUICK_OPERATIONS = 10  # in a sensor whose forms may be derived just to be displayed
SHORT_LATEX = 500  # characters


def derive(model: Wiener, input: Law | None = None, lags: int | None = None) -> "Forms":
    """The closed forms of a model, each computed on first use.

    The forms that are averaged over the input need its law, `input`. `lags` is the number of
    entries of the BLA.
    """
    if not isinstance(model, Wiener):
        raise SymwienerError('model must be a model, such as sw.Wiener("theta + q**-1", "x**3")')
    if input is not None and not isinstance(input, Law):
        raise SymwienerError("input must be a law, such as sw.Gaussian() or sw.Uniform(var=1)")
    if lags is not None and (isinstance(lags, bool) or not hasattr(lags, "__index__") or lags < 1):
        raise SymwienerError(f"lags must be a positive whole number, not {lags!r}")
    return _derive(model, input and input.as_input(), lags and int(lags))


class _Form:
    """An attribute that asks the object that derives it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.__doc__ = name, (CONDITIONAL | AVERAGED)[name]

    def __get__(self, forms: "Forms | None", owner: type | None = None) -> Any:
        if forms is None:
            return self
        source = conditional_forms(forms.model) if self.name in CONDITIONAL else forms.averaged
        return getattr(source, self.name)


class Forms:
    """The closed forms of one model under one input law. Each is a SymPy object."""

    mean: Expr = _Form()
    variance: Expr = _Form()
    third_moment: Expr = _Form()
    fourth_moment: Expr = _Form()
    fim: Expr = _Form()
    fim_taylor1: Expr = _Form()
    fim_taylor2: Expr = _Form()
    kappa: Expr = _Form()
    gamma: Expr = _Form()
    gamma_no_skew: Expr = _Form()
    predictor: Expr = _Form()
    bla: ImmutableMatrix = _Form()
    bla_gain: Expr = _Form()
    bla_jacobian: ImmutableMatrix = _Form()
    bla_cov: ImmutableMatrix = _Form()

    def __init__(self, model: Wiener, input: Law | None, lags: int | None) -> None:
        self.model, self.input, self._lags = model, input, lags
        self._functions: dict[str, FormFunction] = {}

    @property
    def names(self) -> tuple[str, ...]:
        """The forms that this model and input have."""
        own = [name for name in CONDITIONAL if name != "predictor" or self.model.transfer.is_fir]
        return (*own, *(AVERAGED if self.input else ()))

    @property
    def symbols(self) -> tuple[str, ...]:
        """The names of the model's parameters, then those of the input's law."""
        extra = self.input.parameters if self.input else ()
        return tuple(dict.fromkeys(self.model.parameters + extra))

    @property
    def route(self) -> str:
        """How the expectations over v are taken, such as "moments" or "quadrature"."""
        return conditional_forms(self.model).route

    @property
    def lags(self) -> int | None:
        """The number of entries of the BLA."""
        return self.averaged.lags if self.input else self._lags

    @cached_property
    def conditions(self) -> tuple[tuple[Expr, str], ...]:
        """What must not be negative for the forms to hold, and what each such quantity is."""
        model = self.model
        found = [(c, "a width or a step of the sensor") for c in conditions(model.sensor)]
        for name, law in (("v", model.v), ("e", model.e), ("u", self.input)):
            if law is not None:
                found.append((law.var, f"the variance of {name}"))
                found.append((law.std, f"the standard deviation of {name}"))
        plain = {q for q, _ in found if q.is_number or (q.is_Pow and q.exp.is_even)}
        return tuple(item for item in found if item[0] not in plain)

    @cached_property
    def averaged(self) -> "BlaForms":
        if self.input is None:
            raise SymwienerError(
                "the BLA is an average over the input, so it needs the input's law: "
                "derive(model, input=sw.Gaussian())"
            )
        from symwiener.forms.bla import bla_forms

        return bla_forms(self.model, self.input, self._lags)

    def lambdify(self, name: str) -> "FormFunction":
        """The form as a NumPy function of `m` and the symbols, by keyword. It broadcasts."""
        if not isinstance(name, str) or name not in CONDITIONAL | AVERAGED:
            raise SymwienerError(f"there is no form {name!r}; choose from {', '.join(self.names)}")
        if name not in self._functions:
            from symwiener.forms.compile.keywords import FormFunction  # loads NumPy

            self._functions[name] = FormFunction(self, name)
        return self._functions[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return derive, (self.model, self.input, self._lags)

    def __repr__(self) -> str:
        given = {"input": self.input, "lags": self._lags}
        options = "".join(f", {key}={value!r}" for key, value in given.items() if value)
        return f"sw.derive({self.model!r}{options})"

    def _repr_latex_(self) -> str:
        """The model, with its mean and variance where these are quick and short."""
        model = self.model
        write = Latex(self.symbols)
        lines = model_lines(model, write)
        if self.input:
            lines.append(law_line("u(t)", self.input, write))
        if model.sensor.count_ops() <= QUICK_OPERATIONS and model.v.is_white and model.e.is_white:
            with suppress(SymwienerError):  # asking for the form itself will say why
                moments = ((r"\mu(m)", write(self.mean)), ("C(m)", write(self.variance)))
                lines += [(left, f"= {form}") for left, form in moments if len(form) <= SHORT_LATEX]
        names = [rf"\mathtt{{{name}}}".replace("_", r"\_") for name in self.names]
        lines += [("", r",\ ".join(names[i : i + 5])) for i in range(0, len(names), 5)]
        return shown(lines)


_derive = lru_cache(maxsize=256)(Forms)
