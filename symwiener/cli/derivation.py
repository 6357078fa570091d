"""The forms that `derive` shows, with the values of `--at` put in."""

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import Float, ImmutableMatrix, S, Symbol

from symwiener.codegen.selection import MEANINGS, checked_names
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import AVERAGED, Forms, derive
from symwiener.model.grammar import parse_values
from symwiener.symbolic.program import outermost
from symwiener.symbolic.size import WRITTEN, entries, written_size


def chosen_forms(names: Sequence[str]) -> list[str] | None:
    """In the order of the theory, in which later forms build on earlier ones."""
    known = checked_names(name for name in names if name != "all")
    return [name for name in MEANINGS if name in known or "all" in names] or None


class Derivation:
    """One model under one input. `fixed` has the given values in place of their symbols."""

    def __init__(self, forms: Forms, at: Mapping[str, str], lags: int | None) -> None:
        assert forms.input is not None
        self.forms, self.at = forms, parse_values(at, ("m", *forms.symbols))
        if symbolic := [name for name, value in self.at.items() if not value.is_number]:
            raise SymwienerError(f"the value of {symbolic[0]} must be a number")
        self.values = {Symbol(name): value for name, value in self.at.items()}
        self.fixed, self.law = forms, forms.input
        if at:
            self.law = self.law.subs(**self._among(self.law.parameters))
            model = forms.model.subs(**self._among(forms.model.parameters))
            self.fixed = derive(model, self.law, lags)

    def _among(self, names: Sequence[str]) -> dict[str, Any]:
        return {name: value for name, value in self.at.items() if name in names}

    def form(self, name: str) -> Any:
        """Exact where that is an expression or a fraction, and otherwise a float."""
        # A derivative in a parameter must be taken before the parameter gets its value.
        source = self.forms if name == "bla_jacobian" else self.fixed
        general = getattr(source, name)
        symbols = outermost(entries(general), lambda node: node.is_Symbol)
        missing = sorted({s.name for s in symbols if not s.is_Dummy} - self.at.keys())
        if missing and name in AVERAGED and not source.averaged.is_closed(name):
            raise SymwienerError(f"no closed form; give --at {' '.join(f'{k}=…' for k in missing)}")
        if name == "bla_jacobian" and not source.model.parameters:
            raise SymwienerError("the model has no parameters")
        size = written_size(entries(general))
        if missing:
            WRITTEN.check(size)
        form = general.xreplace(self.values) if self.at and size <= WRITTEN.most else general
        if not missing and not all(entry.is_Rational for entry in entries(form)):
            function = source.lambdify(name)
            numbers = function(**{key: float(self.at[key]) for key in function.required})
            form = ImmutableMatrix(numbers) if form.is_Matrix else Float(float(numbers))
        if self.at and form.has(S.NaN, S.ComplexInfinity):
            raise SymwienerError("it is not defined at these values")
        return form
