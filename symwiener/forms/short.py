"""Forms for print: the shortest way to write each, and the definitions that it leans on."""

from typing import TYPE_CHECKING, Any

from symwiener.display.equations import Display, Equation, Sheet
from symwiener.errors import SymwienerError
from symwiener.forms.names import FormName
from symwiener.forms.numerical import numerical_parts
from symwiener.model.symbols import m
from symwiener.symbolic.size import WRITTEN, entries, written_size
from symwiener.symbolic.textbook import LABELS, collected, labelled_forms

if TYPE_CHECKING:
    from symwiener.forms.derivation import Forms

_NAMES = {label: name for name, label in LABELS.items()}


def short_form(forms: "Forms", name: FormName) -> Any:
    """It may hold the labels of the forms of one sample, such as μ(m)."""
    if name.base in LABELS:
        form = labelled_forms(forms.model).definition(name.base)
    elif numerical := numerical_parts(entries(form := forms.form(str(name)))):
        if not all(hasattr(part, "averaged") for part in numerical):
            raise SymwienerError("it has no closed form here, but lambdify gives its values")
        if name.base == "asymptotic_cov":
            form = forms.asymptotics().written_covariance(*name.arguments)
    elif name.base == "predictor" and forms.route != "moments":
        labelled = labelled_forms(forms.model)
        form = labelled.definition("mean").xreplace({m: labelled.linear_output})
    else:
        form = form.applyfunc(collected) if form.is_Matrix else collected(form)
    WRITTEN.check(written_size(entries(form)))
    return form


def equations(sheet: Sheet, forms: "Forms", name: FormName) -> list[Equation]:
    """The form, and then each definition that it needs and the sheet does not have yet."""
    found = sheet.equations(str(name), short_form(forms, name))
    for equation in found:  # which grows
        for label in sorted(equation.value.free_symbols & _NAMES.keys(), key=[*_NAMES].index):
            if label not in sheet.defined:
                definition = labelled_forms(forms.model).definition(_NAMES[label])
                WRITTEN.check(written_size([definition]))
                found += sheet.equations(_NAMES[label], definition)
    return found


def display(forms: "Forms", name: FormName) -> Display:
    sheet = Sheet(forms.model.parameters, forms.symbols)
    return Display(sheet, equations(sheet, forms, name))
