"""`derive`, and the closed forms that it returns."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from sympy import Expr, ImmutableMatrix

from symwiener.errors import SymwienerError
from symwiener.forms.names import AVERAGED as AVERAGED
from symwiener.forms.names import CONDITIONAL as CONDITIONAL
from symwiener.forms.names import MEANINGS, FormName
from symwiener.model.grammar import Value, parse_values
from symwiener.model.input_laws import InputLaw, as_law, changed, each, for_model, sampled_input
from symwiener.model.latex import Latex
from symwiener.model.laws import Law
from symwiener.model.refusals import INTEGRATOR, SEVERAL, refuse
from symwiener.model.sampling import (
    Values,
    checked_step,
    dead_time_spans,
    sampled_model,
    with_sampled_noise,
)
from symwiener.model.statement import input_lines, model_lines, sampling_lines, shown
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.pieces import conditions

if TYPE_CHECKING:
    from symwiener.display.equations import Display
    from symwiener.forms.asymptotic import Asymptotics
    from symwiener.forms.bla import BlaForms
    from symwiener.forms.compile.keywords import FormFunction
    from symwiener.forms.spectra import SerialForms
    from symwiener.symbolic.sandwich import SandwichForms

QUICK_OPERATIONS = 10  # in a sensor whose forms may be derived just to be displayed
SHORT_LATEX = 500  # characters


def derive(
    model: Wiener,
    input: Law | Mapping[str, Law] | None = None,
    lags: int | None = None,
    *,
    dt: Any = None,
    t: Any = None,
) -> "Forms":
    """The closed forms of a model, each computed on first use.

    The forms that are averaged over the input need its law, `input`, or for several independent
    ones a dict of laws by name. `lags` is the number of entries of the BLA for each. Dynamics in s
    are sampled at the step `dt`, which the forms of one sample do not need. No form takes `t`.
    """
    if not isinstance(model, Wiener):
        raise SymwienerError('model must be a model, such as sw.Wiener("theta + q**-1", "x**3")')
    if (law := as_law(input)) is None and input is not None:
        raise SymwienerError(
            "input must be a law, such as sw.Gaussian() or sw.Uniform(var=1), or a dict of laws"
        )
    if t is not None:
        raise SymwienerError("a formula holds for one step, so give dt=; sw.accuracy takes t=")
    if lags is not None and (isinstance(lags, bool) or not hasattr(lags, "__index__") or lags < 1):
        raise SymwienerError(f"lags must be a positive whole number, not {lags!r}")
    step = None if dt is None else checked_step(dt)
    return _derive(model, law and for_model(law, model), lags and int(lags), step, ())


class _Form:
    """An attribute that asks the object that derives it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.__doc__ = name, MEANINGS[name]

    def __get__(self, forms: "Forms | None", owner: type | None = None) -> Any:
        if forms is None:
            return self
        if FormName(self.name).is_conditional:
            model = forms.predicted if self.name == "predictor" else forms.per_sample
            return getattr(conditional_forms(model), self.name)
        return getattr(forms.averaged if self.name in AVERAGED else forms._serial, self.name)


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
    fisher: Expr = _Form()
    bla_response: Expr = _Form()
    distortion: Expr = _Form()

    def __init__(
        self,
        model: Wiener,
        input: InputLaw | None,
        lags: int | None,
        dt: float | None = None,
        near: Values = (),
    ) -> None:
        self.model, self.input, self._lags, self.dt = model, input, lags, dt
        self.anchors = dict(near)
        self._functions: dict[FormName, FormFunction] = {}
        self._known: dict[FormName, Any] = {}
        self._sandwiches: dict[tuple[str, bool], SandwichForms] = {}

    @cached_property
    def per_sample(self) -> Wiener:
        """The model with its noises in q, which is all that the forms of one sample need."""
        return with_sampled_noise(self.model, self.dt)

    @cached_property
    def sampled(self) -> Wiener:
        """The model in q."""
        return sampled_model(self.model, self.dt, (*self.anchors.items(),))

    @property
    def predicted(self) -> Wiener:
        """The same, if m has a formula in the past of one input."""
        refuse(self.model, (SEVERAL, INTEGRATOR), "predictor", "work out m, and use mean")
        return self.sampled

    def near(self, /, **values: Value) -> "Forms":
        """The forms in which an unknown dead time stays a symbol.

        They hold while it lies between the same two samples as it does at these values.
        """
        given = parse_values(values, self.symbols)
        if symbolic := [name for name, value in given.items() if not value.is_number]:
            raise SymwienerError(f"the value of {symbolic[0]} must be a number")
        anchors = self.anchors | {name: float(value) for name, value in given.items()}
        return _derive(self.model, self.input, self._lags, self.dt, (*anchors.items(),))

    @cached_property
    def spans(self) -> list[tuple[Expr, Expr, Expr]]:
        """Each dead time that `near` has kept, and the least and the most that it may be."""
        with suppress(SymwienerError):  # asking for a form will say why
            return dead_time_spans(self.model, self.dt, (*self.anchors.items(),)) if self.dt else []
        return []

    def asymptotic_cov(self, method: str) -> ImmutableMatrix:
        """N·Cov(θ̂) for the parameters of the dynamics, all others being known."""
        return self.form("asymptotic_cov", method)

    def asymptotic_bias(self, method: str, order: int = 2) -> ImmutableMatrix:
        """The limit of θ̂ − θ, as a series up to that power of the size of v."""
        return self.form("asymptotic_bias", method, order)

    def autocovariance(self, lag: int) -> Expr:
        """Cov(y(t), y(t − lag)), averaged over the input."""
        return self.form("autocovariance", lag)

    def series(self, name: str, order: int, **arguments: Any) -> Any:
        """A form up to that power of the size of v. Keywords, such as `method`, go to the form."""
        return self.form("series", name, order=order, **arguments)

    def form(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        """Any form by its name, such as "mean" or "asymptotic_cov:pem"."""
        key = FormName.of(name, *arguments, **keywords)
        if not key.arguments:
            return getattr(self, key.base)
        if key not in self._known:
            self._known[key] = self._derived(key)
        return self._known[key]

    def show(self, name: str, *arguments: Any, **keywords: Any) -> "Display":
        """A form as a person would write it: text when printed, and LaTeX in a notebook."""
        from symwiener.forms.short import display

        return display(self, FormName.of(name, *arguments, **keywords))

    def asymptotics(self, explicit: bool = False) -> "Asymptotics":
        from symwiener.forms.asymptotic import Asymptotics

        return Asymptotics(self.sampled, self.law, self._lags, explicit)

    def of_model(self, model: Wiener) -> "Forms":
        """The forms of another model, under the same input, lags and step."""
        return Forms(model, self.input, self._lags, self.dt, (*self.anchors.items(),))

    def sandwich(self, method: str, explicit: bool = False) -> "SandwichForms":
        """The matrices of a covariance. They are kept, so that each mean is evaluated once."""
        if (key := (method, explicit)) not in self._sandwiches:
            self._sandwiches[key] = self.asymptotics(explicit).sandwich(method)
        return self._sandwiches[key]

    def _derived(self, key: FormName, explicit: bool = False) -> Any:
        if key.base == "autocovariance":
            return self._serial.autocovariance(*key.arguments)
        if key.base == "asymptotic_cov":
            return self.sandwich(key.arguments[0], explicit).matrix()
        if key.base == "asymptotic_bias":
            return self.asymptotics(explicit).bias(*key.arguments)
        from symwiener.symbolic.small_noise import SmallNoise

        inner, order = key.inner, key.arguments[1]
        if inner.base == "asymptotic_cov":
            return self.asymptotics(explicit).covariance_series(inner.arguments[0], order)
        if inner.base == "asymptotic_bias":
            return self.asymptotics(explicit).bias(inner.arguments[0], order)
        noise = SmallNoise(self.per_sample, order, self.symbols)
        if inner.base == "predictor":
            linear = conditional_forms(self.predicted).linear_output
            return noise.conditional("mean").subs(m, linear)
        if inner.is_conditional:
            return noise.conditional(inner.base)
        form = self.of_model(noise.model).form(str(inner))
        if inner.base == "bla_jacobian":
            form = form[:, [*map(noise.model.parameters.index, self.model.parameters)]]
        return form.applyfunc(noise.summed) if form.is_Matrix else noise.summed(form)

    def explicit(self, name: FormName) -> Any:
        """The form with integrals and sums for its means over the input, as code needs them."""
        return self._derived(name, explicit=True) if name.arguments else self.form(name.base)

    @cached_property
    def _serial(self) -> "SerialForms":
        from symwiener.forms.spectra import SerialForms

        return SerialForms(self.averaged)

    @property
    def names(self) -> tuple[str, ...]:
        """The main forms of this model and input: those that an export holds by default."""
        is_finite = not self.model.extensions and self.model.transfer.is_fir
        own = [name for name in CONDITIONAL if name != "predictor" or is_finite]
        return (*own, *(AVERAGED if self.input else ()))

    @property
    def symbols(self) -> tuple[str, ...]:
        """The names of the model's parameters, then those of the input's law."""
        extra = self.input.parameters if self.input else ()
        return tuple(dict.fromkeys(self.model.parameters + extra))

    @property
    def route(self) -> str:
        """How the expectations over v are taken, such as "moments" or "quadrature"."""
        return conditional_forms(self.per_sample).route

    @property
    def lags(self) -> int | None:
        """The number of entries of the BLA for each input."""
        return self.averaged.lags if self.input else self._lags

    @cached_property
    def conditions(self) -> tuple[tuple[Expr, str], ...]:
        """What must not be negative for the forms to hold, and what each such quantity is."""
        model = self.model
        found = [(c, "a width or a step of the sensor") for c in conditions(model.sensor)]
        inputs = [("u", law) for law in each(self.input)] if self.input else []
        for name, law in (("v", model.v), ("e", model.e), *inputs):
            found.append((law.var, f"the variance of {name}"))
            found.append((law.std, f"the standard deviation of {name}"))
        for delay, low, high in self.spans:
            meaning = f"a margin of the dead time within {float(low):g} to {float(high):g}"
            found += [(delay - low, meaning), (high - delay, meaning)]
        plain = {q for q, _ in found if q.is_number or (q.is_Pow and q.exp.is_even)}
        return tuple(item for item in found if item[0] not in plain)

    @property
    def law(self) -> InputLaw:
        """That of the input in q, for a form that needs one."""
        if self.input is None:
            raise SymwienerError(
                "this form is an average over the input, so it needs the input's law: "
                "derive(model, input=sw.Gaussian())"
            )
        return changed(self.input, lambda law: sampled_input(law, self.dt))

    @cached_property
    def averaged(self) -> "BlaForms":
        from symwiener.forms.bla import bla_forms

        return bla_forms(self.sampled, self.law, self._lags)

    def lambdify(self, name: str, *arguments: Any, **keywords: Any) -> "FormFunction":
        """The form as a NumPy function of `m` and the symbols, by keyword. It broadcasts.

        Further arguments are those of the form, as in `lambdify("asymptotic_cov", "pem")`.
        """
        key = FormName.of(name, *arguments, **keywords)
        if key not in self._functions:
            from symwiener.forms.compile.keywords import FormFunction  # loads NumPy

            self._functions[key] = FormFunction(self, str(key))
        return self._functions[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return _derive, (self.model, self.input, self._lags, self.dt, (*self.anchors.items(),))

    def __repr__(self) -> str:
        given = {"input": self.input, "lags": self._lags, "dt": self.dt}
        options = "".join(f", {key}={value!r}" for key, value in given.items() if value)
        near = ", ".join(f"{name}={value!r}" for name, value in self.anchors.items())
        return f"sw.derive({self.model!r}{options})" + (near and f".near({near})")

    def _repr_latex_(self) -> str:
        """The model, with its mean and variance where these are quick and short."""
        from symwiener.symbolic.textbook import labelled_forms

        model = self.model
        write = Latex(self.symbols)
        lines = model_lines(model, write)
        lines += input_lines(self.input, write) + sampling_lines(self.dt, self.spans, write)
        if model.sensor.count_ops() <= QUICK_OPERATIONS and model.v.is_white and model.e.is_white:
            with suppress(SymwienerError):  # asking for the form itself will say why
                short = labelled_forms(model).definition
                moments = ((r"\mu(m)", write(short("mean"))), ("C(m)", write(short("variance"))))
                lines += [(left, f"= {form}") for left, form in moments if len(form) <= SHORT_LATEX]
        names = [rf"\mathtt{{{name}}}".replace("_", r"\_") for name in self.names]
        lines += [("", r",\ ".join(names[i : i + 5])) for i in range(0, len(names), 5)]
        return shown(lines)


@lru_cache(maxsize=256)
def _derive(*settings: Any) -> Forms:
    return Forms(*settings)
