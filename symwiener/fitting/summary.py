"""A fit as tables."""

import textwrap
from itertools import chain, count
from typing import TYPE_CHECKING

from symwiener.criteria.methods import METHODS
from symwiener.display import Table
from symwiener.fitting.checks.diagnosis import Check
from symwiener.fitting.checks.verdict import verdict
from symwiener.fitting.notes import listed
from symwiener.fitting.plant.table import plant_tables
from symwiener.fitting.wording import describe
from symwiener.model.laws import Gaussian
from symwiener.model.wiener import Wiener
from symwiener.system.density import has_density

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_SHOWN_CANDIDATES = 5


def fit_tables(fit: "Fit") -> list[Table]:
    tables = [_estimates(fit), *plant_tables(fit), _agreement(fit), _checks(fit)]
    return [*tables, _candidates(fit)] if fit.candidates else tables


def _estimates(fit: "Fit") -> Table:
    intervals, errors = fit.conf_int(), fit.stderr
    gaps = f" ({fit.missing} missing)" if fit.missing else ""
    return Table(
        f"Fit by {METHODS[fit.method].title} ({fit.method}), N = {fit.n}{gaps}",
        ["parameter", "estimate", "std error", "95% from", "to"],
        [[name, value, errors[name], *intervals[name]] for name, value in fit.params.items()],
        [_source(fit.model, 78), *fit.faults, *fit.notes, *_lopsided(fit)],
    )


def _lopsided(fit: "Fit") -> list[str]:
    """A remark on intervals whose two sides differ by more than a third."""
    sides = {
        k: (fit.params[k] - low, high - fit.params[k]) for k, (low, high) in fit.conf_int().items()
    }
    names = [name for name, pair in sides.items() if 0 < min(pair) < max(pair) * 2 / 3]
    if not names:
        return []
    return [
        f"The criterion is not quadratic in {listed(names)}, so read the interval, which follows "
        "it. The standard error is that of the longer side."
    ]


def _source(model: Wiener, width: int) -> str:
    """Lines that can be pasted: a string that is cut is closed, and opened again."""
    if len(repr(model)) <= width + 2:
        return repr(model)
    lines, is_open = [], False
    for line in textwrap.wrap(
        repr(model), width - 3, break_long_words=False, break_on_hyphens=False
    ):
        line = '" ' * is_open + line
        is_open = line.count('"') % 2 == 1
        lines.append(line + '"' * is_open)
    return "\n  ".join(lines)


def _agreement(fit: "Fit") -> Table:
    diagnosis = fit.diagnosis
    loglik, aic, bic = diagnosis.loglik, diagnosis.aic, diagnosis.bic
    parts = {"training": diagnosis.training, "held out": fit.held_out}
    return Table(
        "Simulated against measured output",
        ["data", "samples", "RMSE", "variance explained"],
        [[name, one.n, one.rmse, f"{one.explained:.1%}"] for name, one in parts.items() if one],
        [f"log-likelihood {loglik:.2f}, AIC {aic:.2f}, BIC {bic:.2f}"],
    )


def _checks(fit: "Fit") -> Table:
    checks, training = fit.diagnosis.checks, fit.diagnosis.training
    return Table(
        "Checks of the standardised residuals",
        ["check", "statistic", "p-value", "result"],
        list(map(_row, checks)),
        [*verdict(checks, training, fit.held_out, has_faults=bool(fit.faults)), *_remedy(fit)],
    )


def _remedy(fit: "Fit") -> list[str]:
    """For a white model with coloured errors: the same with a pole in its larger noise."""
    model, system = fit.model, fit.system
    is_coloured = any(one.name == "whiteness" and one.rejects for one in fit.diagnosis.checks)
    if system.has_coloured_noise or not is_coloured:
        return []
    (var_e,) = system.compile(model.e.var)(0.0, *fit.theta)
    key = "v" if model.v.var != 0 and var_e < fit.diagnosis.training.rmse**2 / 2 else "e"
    pole = next(name for name in chain("c", map("c{}".format, count(1))) if name not in fit.params)
    laws = {"v": model.v, "e": model.e}
    laws[key] = Gaussian(mean=laws[key].mean, filter=f"1/(1 - {pole}/q)")
    other = model.replace(**laws)
    if not has_density(other):
        return []
    return [f"To give {key} a pole, fit this model by 'ml':", _source(other, 78)]


def _row(check: Check) -> list[str | float]:
    if not check.applied:
        return [check.name, "", "", "not applied"]
    return [check.name, check.value, f"{check.p_value:.2g}", "fails" if check.rejects else "passes"]


def _candidates(fit: "Fit") -> Table:
    shown, best = fit.candidates[:_SHOWN_CANDIDATES], fit.candidates[0].score
    return Table(
        f"The best of {len(fit.candidates)} structures",
        ["rank", "behind by", "model"],
        [
            [rank, f"{one.score - best:.1f}", describe(one.model)]
            for rank, one in enumerate(shown, 1)
        ],
        [],
    )
