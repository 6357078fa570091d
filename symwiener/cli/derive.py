"""Print the closed forms of a model, or export them as code.

forms:
  mean, variance, third_moment, fourth_moment, fim, fim_taylor1, fim_taylor2,
  kappa, gamma, gamma_no_skew, predictor, bla, bla_gain, bla_jacobian, bla_cov

  and, only by name: fisher, bla_response, distortion, autocovariance:LAG,
  asymptotic_cov:METHOD, asymptotic_bias:METHOD:ORDER, series:FORM:ORDER

  The law `cumulants` stands for every law, and the sensor 'f(x)' for any.

examples:
  symwiener derive --sensor 'x**3'
  symwiener derive --sensor 'sat(x, a)' --forms mean,variance --format latex
  symwiener derive --sensor 'x**3' --input uniform --var-u 1/3 --var-v 0.2 \\
      --var-e 0.1 --at theta=0.5 m=1 --forms all
  symwiener derive --sensor 'x**3' --forms asymptotic_cov:ii,asymptotic_bias:oe
  symwiener derive --sensor 'x + a*x**2' --output forms.c
  symwiener derive --sensor 'x**3' --check
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import symwiener as sw
from symwiener.cli import options, output
from symwiener.cli.inputs import laws_of
from symwiener.errors import SymwienerError

if TYPE_CHECKING:
    from symwiener.forms.derivation import Forms
    from symwiener.forms.names import FormName

INPUTS = ("gaussian", "uniform")


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    meaning = f"{options.LAW_NAMES}; repeat it, or use commas (default: {','.join(INPUTS)})"
    group = options.add_input(parser, meaning)
    options.add_step(group)
    group.add_argument("--lags", type=options.whole, metavar="N", help="entries of the BLA")
    parser.add_argument(
        "--forms",
        action="extend",
        nargs="+",
        metavar="NAME",
        help="which forms (default: all, but only the main ones in text)",
    )
    options.add_values(parser, "--at", meaning="values for m or any symbol", nargs="+")
    parser.add_argument(
        "--check",
        action="store_true",
        help="test every form by quadrature and simulation; exit 1 if one disagrees",
    )
    options.add_seed(parser, default=0)
    output.add_output(parser, (*output.REPORT_FORMATS, "python", "c", "matlab"))


def run(args: Namespace) -> int:
    from symwiener.cli.derivation import Derivation, chosen_forms
    from symwiener.cli.derivation_text import as_text

    more = {"cumulants": sw.Cumulants}  # only formulas can do with a law that has no distribution
    model, format = options.model_of(args, more), output.format_of(args)
    texts, step = args.input or INPUTS, options.given(dt=options.step_of(args))
    is_by_name = any("=" in text for text in texts)
    choices = [texts] if is_by_name else [[name] for name in options.listed(map(str.lower, texts))]
    inputs = [sw.derive(model, laws_of(args, model, c, more), args.lags, **step) for c in choices]
    names = chosen_forms(options.listed(args.forms))
    if args.check:
        return _check(inputs, names, args)
    derivations = [Derivation(forms, options.assignments(args.at), args.lags) for forms in inputs]
    if format == "text":
        output.write(as_text(derivations, names, to_file=bool(args.output)), args.output)
    elif format == "json":
        from symwiener.cli.derivation_json import as_dict

        output.write([output.as_json(as_dict(derivations, names))], args.output)
    elif "m" in derivations[0].at:
        raise SymwienerError(f"m stays a variable in {format}; give it a value in text or json")
    else:
        # A form that is named must exist, but "all" passes over those that do not.
        wanted = (
            [*map(str, names)] if names and set(options.listed(args.forms)) != {"all"} else None
        )
        exported = [one.exported(names) for one in derivations]
        output.write([sw.export(exported, format, wanted)], args.output)
    return 0


def _check(inputs: Sequence["Forms"], names: Sequence["FormName"] | None, args: Namespace) -> int:
    from symwiener.forms.names import ON_REQUEST
    from symwiener.studies.check import check

    format = output.format_of(args)
    if format not in output.REPORT_FORMATS:
        raise SymwienerError(f"--check makes a report, which cannot be written as {format}")
    more = [str(name) for name in names if name.base in ON_REQUEST] if names else None
    checks = {
        f.input.name: check(f, options.numbers(args.at), args.seed, more) for f in inputs if f.input
    }
    passed = all(one.passed for one in checks.values())
    if format == "json":
        each = {law: {"at": one.at, "failures": one.failures} for law, one in checks.items()}
        text = output.as_json({"passed": passed, "inputs": each})
    else:
        text = "\n".join(
            getattr(replace(table, title=f"{law.title()} input. {table.title}"), format)() + "\n"
            for law, one in checks.items()
            for table in one.tables()
        )
    output.write([text], args.output)
    return 0 if passed else 1
