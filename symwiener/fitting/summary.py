"""A fit as tables."""

import textwrap
from typing import TYPE_CHECKING

from symwiener.criteria.methods import METHODS
from symwiener.display import Table
from symwiener.model.wiener import Wiener

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_SHOWN_CANDIDATES = 5
_REJECTIONS = {
    "variance ratio": "the errors are not of the size that the noise variances predict",
    "whiteness": "the errors are serially correlated, so dynamics or noise colour are missing",
    "input correlation": "the errors depend on the input, so the dynamics are incomplete",
}


def fit_tables(fit: "Fit") -> list[Table]:
    tables = [_estimates(fit), _agreement(fit), _checks(fit)]
    return [*tables, _candidates(fit)] if fit.candidates else tables


def _estimates(fit: "Fit") -> Table:
    intervals, errors = fit.conf_int(), fit.stderr
    gaps = f" ({fit.missing} missing)" if fit.missing else ""
    return Table(
        f"Fit by {METHODS[fit.method].title} ({fit.method}), N = {fit.n}{gaps}",
        ["parameter", "estimate", "std error", "95% from", "to"],
        [[name, value, errors[name], *intervals[name]] for name, value in fit.params.items()],
        [_source(fit.model, 78), *fit.faults, *fit.notes],
    )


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
    checks = fit.diagnosis.checks
    reasons = [_REJECTIONS.get(c.name, f"it fails the {c.name} test") for c in checks if c.rejects]
    verdict = f"The data reject this model: {'; '.join(reasons)}."
    return Table(
        "Checks of the standardised residuals",
        ["check", "statistic", "p-value", "result"],
        [[c.name, c.value, f"{c.p_value:.2g}", "fails" if c.rejects else "passes"] for c in checks],
        [verdict if reasons else "No check rejects this model."],
    )


def _candidates(fit: "Fit") -> Table:
    shown, best = fit.candidates[:_SHOWN_CANDIDATES], fit.candidates[0].score
    return Table(
        f"The best of {len(fit.candidates)} structures",
        ["rank", "behind by", "model"],
        [
            [rank, f"{one.score - best:.1f}", _source(one.model, 60)]
            for rank, one in enumerate(shown, 1)
        ],
        [],
    )
