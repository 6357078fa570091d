"""The forms that `derive` shows, with the values of `--at` put in."""

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import ImmutableMatrix, Rational, S, Symbol, sympify

from symwiener.codegen.selection import checked_names
from symwiener.display.equations import Equation, Sheet
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import Forms, derive
from symwiener.forms.names import AVERAGED, CONDITIONAL, MEANINGS, FormName
from symwiener.forms.numerical import numerical_parts
from symwiener.forms.short import equations
from symwiener.model.grammar import parse_values
from symwiener.symbolic.program import outermost
from symwiener.symbolic.signals import dynamic_parameters
from symwiener.symbolic.size import WRITTEN, entries, written_size

MAX_BITS = 1000  # in a fraction that is shown exactly


def chosen_forms(names: Sequence[str]) -> list[FormName] | None:
    """In the order of the theory, in which later forms build on earlier ones."""
    main = [*CONDITIONAL, *AVERAGED] if "all" in names else []
    known = checked_names([*main, *(name for name in names if name != "all")])
    return sorted(known, key=lambda name: [*MEANINGS].index(name.base)) or None


class Derivation:
    """One model under one input. `fixed` has the given values in place of their symbols."""

    def __init__(self, forms: Forms, at: Mapping[str, str], lags: int | None) -> None:
        assert forms.input is not None
        self.forms, self.at = forms, parse_values(at, ("m", "omega", *forms.symbols))
        if symbolic := [name for name, value in self.at.items() if not value.is_number]:
            raise SymwienerError(f"the value of {symbolic[0]} must be a number")
        self.values = {Symbol(name): value for name, value in self.at.items()}
        self.fixed, self.law = forms, forms.input
        if at:
            self.law = self.law.subs(**self._among(self.law.parameters))
            model = forms.model.subs(**self._among(forms.model.parameters))
            self.fixed = derive(model, self.law, lags, dt=forms.dt)
            if forms.model.is_continuous:  # so that an accuracy can be about a dead time
                self.forms = forms.near(**self._among(forms.symbols))

    def _among(self, names: Sequence[str]) -> dict[str, Any]:
        return {name: value for name, value in self.at.items() if name in names}

    def exported(self, names: Sequence[FormName] | None) -> Forms:
        """The forms to export, which keep the parameters that an accuracy is about."""
        is_accuracy = any(name.inner.base.startswith("asymptotic") for name in names or ())
        if is_accuracy and (given := self._among(dynamic_parameters(self.forms.model))):
            raise SymwienerError(
                f"{min(given)} stays a variable in an exported accuracy; give it no value"
            )
        return self.fixed

    def equations(self, sheet: Sheet, name: FormName) -> list[Equation]:
        """The shortest form, unless a value must go into it after it has been derived."""
        source = self._source(name)
        symbols = self._symbols(general := source.form(str(name)))
        is_written = all(hasattr(one, "averaged") for one in numerical_parts(entries(general)))
        if symbols and symbols.isdisjoint(self.at) and is_written and entries(general):
            return equations(sheet, source, name)
        return sheet.equations(str(name), self.form(name))

    def form(self, name: FormName) -> Any:
        """Exact where that is an expression or a fraction, and otherwise a float."""
        source = self._source(name)
        general = source.form(str(name))
        missing = sorted(self._symbols(general) - self.at.keys())
        if missing and numerical_parts(entries(general)):
            raise SymwienerError(f"no closed form; give --at {' '.join(f'{k}=…' for k in missing)}")
        if 0 in getattr(general, "shape", ()):
            raise SymwienerError("the model has no parameters")
        size = written_size(entries(general))
        if missing:
            WRITTEN.check(size)
        form = general.xreplace(self.values) if self.at and size <= WRITTEN.most else general
        if not missing and not all(entry.is_Rational for entry in entries(form)):
            function = source.lambdify(str(name))
            numbers = function(**{key: float(self.at[key]) for key in function.required})
            form = ImmutableMatrix(numbers) if form.is_Matrix else sympify(numbers.item())
        elif self.at and size <= WRITTEN.most:
            # Python refuses to print a very long integer, and nobody would read it.
            long = {
                r: r.evalf() for r in form.atoms(Rational) if (r.p * r.q).bit_length() > MAX_BITS
            }
            form = form.xreplace(long)
        if self.at and any(
            entry in (S.NaN, S.ComplexInfinity) or entry.has(S.ComplexInfinity)
            for entry in entries(form)
        ):
            raise SymwienerError("it is not defined at these values")
        return form

    def _source(self, name: FormName) -> Forms:
        """A derivative in a parameter must be taken before the parameter gets its value."""
        needs_symbols = name.inner.base in ("bla_jacobian", "asymptotic_cov", "asymptotic_bias")
        return self.forms if needs_symbols else self.fixed

    @staticmethod
    def _symbols(form: Any) -> set[str]:
        return {s.name for s in outermost(entries(form), lambda n: n.is_Symbol) if not s.is_Dummy}
