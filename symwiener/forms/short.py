"""Forms for print: the shortest way to write each, and the definitions that it leans on."""

from typing import TYPE_CHECKING, Any

from symwiener.display.equations import Display, Equation, Sheet
from symwiener.errors import SymwienerError
from symwiener.forms.names import FormName
from symwiener.forms.numerical import numerical_parts
from symwiener.model.notation import Label
from symwiener.model.symbols import m
from symwiener.symbolic.rational import factored
from symwiener.symbolic.sandwich import SandwichForms
from symwiener.symbolic.signals import mean_of_m
from symwiener.symbolic.size import WRITTEN, entries, written_size
from symwiener.symbolic.textbook import LABELS, collected, labelled_forms

if TYPE_CHECKING:
    from symwiener.forms.derivation import Forms

_NAMES = {label: name for name, label in LABELS.items()}
# How each kind of covariance is made of its matrices.
_SANDWICHES = {
    "efficient": Label.of("H⁻¹", "H^{-1}"),
    "plain": Label.of("H⁻¹ J H⁻¹", "H^{-1} J H^{-1}"),
    "weighted": Label.of("(G′ Σ⁻¹ G)⁻¹", r"(G^{\top} \Sigma^{-1} G)^{-1}"),
    "unweighted": Label.of(
        "(G′ G)⁻¹ G′ Σ G (G′ G)⁻¹", r"(G^{\top} G)^{-1} G^{\top} \Sigma G (G^{\top} G)^{-1}"
    ),
}


def short_forms(forms: "Forms", name: FormName) -> dict[str, Any]:
    """The form by its name, and for the covariance of several parameters the matrices in it.

    They may hold the labels of the forms of one sample, such as μ(m).
    """
    if name.base == "asymptotic_cov":
        asymptotics = forms.asymptotics()
        found = _covariance(asymptotics.written(*name.arguments))
        if asymptotics.is_written_at_a_level(*name.arguments):
            found["level"] = mean_of_m(forms.sampled, forms.law)
    elif name.base in LABELS:
        found = {name.base: labelled_forms(forms.per_sample).definition(name.base)}
    elif name.base == "predictor" and forms.route != "moments":
        labelled = labelled_forms(forms.predicted)
        found = {name.base: labelled.definition("mean").xreplace({m: labelled.linear_output})}
    else:
        form = forms.form(str(name))
        found = {str(name): form.applyfunc(collected) if form.is_Matrix else collected(form)}
    parts = [entry for form in found.values() for entry in entries(form)]
    if not all(hasattr(part, "averaged") for part in numerical_parts(parts)):
        raise SymwienerError("it has no closed form here, but lambdify gives its values")
    if not parts:
        raise SymwienerError("the model has no parameters")
    WRITTEN.check(written_size(parts))
    return found


def _covariance(sandwich: SandwichForms) -> dict[str, Any]:
    if sandwich.slope.cols == 1:
        return {"asymptotic_cov": sandwich.matrix()}
    names = {"efficient": ["H"], "plain": ["H", "J"]}.get(sandwich.kind, ["G", "Sigma"])
    matrices = zip(names, (sandwich.slope, sandwich.spread), strict=False)
    tidy = {name: matrix.applyfunc(lambda entry: factored([entry])[0]) for name, matrix in matrices}
    return {"sandwich": _SANDWICHES[sandwich.kind], **tidy}


def equations(sheet: Sheet, forms: "Forms", name: FormName) -> list[Equation]:
    """The form, and then each definition that it needs and the sheet does not have yet."""
    found = [one for part in short_forms(forms, name).items() for one in sheet.equations(*part)]
    for equation in found:  # which grows
        for label in sorted(equation.value.free_symbols & _NAMES.keys(), key=[*_NAMES].index):
            if label not in sheet.defined:
                definition = labelled_forms(forms.per_sample).definition(_NAMES[label])
                WRITTEN.check(written_size([definition]))
                found += sheet.equations(_NAMES[label], definition)
    return found


def display(forms: "Forms", name: FormName) -> Display:
    sheet = Sheet(forms.model.parameters, forms.symbols)
    return Display(sheet, equations(sheet, forms, name))
