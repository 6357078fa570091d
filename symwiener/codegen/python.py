"""A Python module that needs NumPy, and SciPy for error functions, but no SymPy."""

import keyword
import re
import textwrap
from collections.abc import Iterator

from symwiener.codegen.plan import Listing, Routine, make_listing
from symwiener.codegen.quadrature import filled
from symwiener.codegen.selection import Selection
from symwiener.codegen.syntax import FUNCTIONS, LINE, USUAL, Body, Language, comment, folded

FROM_SCIPY = ("erf", "erfc", "erfcx")
PYTHON = Language(
    spelling={
        **USUAL,
        **{name: f"np.{name}({{}})" for name in FUNCTIONS},
        **{name: f"special.{name}({{}})" for name in FROM_SCIPY},
        "nan": "np.nan",
        "inf": "np.inf",
        "Not": "np.logical_not({})",
        "Abs": "np.abs({})",
        "Max": "np.maximum({}, {})",
        "Min": "np.minimum({}, {})",
        "atan": "np.arctan({})",
        "ceiling": "np.ceil({})",
        "copysign": "np.copysign({}, {})",
        "pow": "np.power({}, {})",
        "where": "np.where({}, {}, {})",
        "integrate": "_integrate(_{}, {}, {}, {})",
        "refine": "_refine(_{}, {}, {}, {})",
        "sum_integers": "_sum_integers(_{}, {})",
    },
    reserved="|".join(keyword.kwlist),
)

FORM = '''\
_BLOCK = 4096  # points at a time, so that a form's many arrays stay in the cache


def _form(function):
    """Let a form take any symbol of the model, as floats or arrays that broadcast together."""
    own = inspect.signature(function).parameters

    @functools.wraps(function)
    def evaluate(**given):
        values = {_RENAMED.get(name, name): np.asarray(given[name], float)[()] for name in given}
        shape = np.broadcast_shapes(*(value.shape for value in values.values()))
        if "m" in own and (size := math.prod(shape)) > _BLOCK:
            flat = {k: np.broadcast_to(v, shape).ravel() for k, v in values.items() if v.ndim}
            cuts = (slice(at, at + _BLOCK) for at in range(0, size, _BLOCK))
            parts = [evaluate(**values | {k: v[cut] for k, v in flat.items()}) for cut in cuts]
            return np.concatenate(parts).reshape(shape)
        for name in _SYMBOLS - own.keys():
            values.pop(name, None)
        with np.errstate(all="ignore"):  # a branch that is not taken may divide by zero
            result = function(**values)
        if not isinstance(result, list):
            return np.full(shape, result)[()]
        entries = np.array([[np.full(shape, entry) for entry in row] for row in result])
        return np.moveaxis(entries, (0, 1), (-2, -1))

    return evaluate'''

DELAYED = '''\
def _delayed(u, lag):
    """u(t - lag) from rest, with time along the last axis."""
    return np.pad(u, [(0, 0)] * (u.ndim - 1) + [(lag, 0)])[..., : u.shape[-1]]'''

RUNTIME = {
    "integrate": '''\
_NODES = np.array([$NODES])
_WEIGHTS = np.array([$WEIGHTS])
_CHECKS = np.array([$CHECKS])


def _measure(f, p, row, start, end):
    """Clenshaw-Curtis on 33 points: the integrals of f and |f|, and the gap to the rule on 17."""
    middle, half = (start + end)[:, None] / 2, abs(end - start)[:, None] / 2
    w = middle + half * np.array([[-_NODES], [_NODES]])
    y = np.full(w.shape, half * f(w, *(each[row, None] for each in p)))
    y[~np.isfinite(y) & ((_NODES == 1) | (half < $NARROW))] = 0  # f may be singular at an end
    return y.sum(0) @ _WEIGHTS, abs(y).sum(0) @ _WEIGHTS, abs(y.sum(0) @ _CHECKS)


def _integrate(f, *arguments):
    """The integral of f(w, *p) from lower to upper. f holds a density of unit scale about zero."""
    arrays = np.array(np.broadcast_arrays(*arguments))
    chunks = np.array_split(arrays.reshape(len(arrays), -1), arrays[0].size // 200 + 1, axis=1)
    return np.concatenate([_integrate_rows(f, *chunk) for chunk in chunks]).reshape(arrays[0].shape)


def _integrate_rows(f, lower, upper, *p):
    """Panels advance from the centre until f has died away, and rough ones are halved."""
    total, size, count = np.zeros((3, len(lower)))
    row, limit = np.tile(np.arange(len(lower)), 2), np.r_[lower, upper]
    start = np.tile(np.clip(0, lower, upper), 2)
    end = np.clip(limit, start - $REACH, start + $REACH)
    while len(row):
        value, part, error = _measure(f, p, row, start, end)
        scale = (size + np.bincount(row, part, len(size)))[row]
        count += np.bincount(row, minlength=len(count))
        rough = (error > $TOLERANCE * scale) & (count[row] < 2 * $PANELS)
        alive = (part > $NEGLIGIBLE * scale) & (end != limit) & (count[row] < 2 * $PANELS)
        np.add.at(total, row[~rough], value[~rough])
        np.add.at(size, row[~rough], part[~rough])
        middle, further = (start + end) / 2, np.clip(limit, end - $REACH, end + $REACH)
        kept, row = np.r_[rough, rough, alive], np.tile(row, 3)
        panels = np.r_[start, middle, end], np.r_[middle, end, further], np.r_[middle, end, limit]
        row, start, end, limit = (each[kept] for each in (row, *panels))
    return total''',
    "refine": '''\
def _refine(f, value, size, *p):
    """A formula's value, or f(*p) where its terms, which add up to size, have cancelled."""
    value, size, *p = map(np.array, np.broadcast_arrays(value, size, *p))
    lost = size > $CANCELLATION * abs(value)
    if lost.any():
        better, rough = f(*(each[lost] for each in p)), value[lost]
        value[lost] = np.where(abs(better - rough) <= $ROUNDING * size[lost], better, rough)
    return value''',
    "sum_integers": '''\
def _sum_integers(f, *p):
    """The sum of f(j, *p) over all integers, for terms that die away from j = 0."""
    value = f(np.float64(0), *p)
    size, previous = np.abs(value), 0
    for j in map(np.float64, range(1, $TERMS)):
        left, right = f(-j, *p), f(j, *p)
        last = np.abs(left) + np.abs(right)
        value, size = value + (left + right), size + last
        alive = last + previous > $NEGLIGIBLE * size
        if j >= 3 and not np.any(alive):
            break
        previous = last
    return np.where(alive, np.nan, value)''',
}


def render(selection: Selection) -> str:
    plan = make_listing(selection)
    own = sorted(
        {
            "m",
            "u",
            *(name for forms in selection.inputs for name in forms.symbols),
            *(
                name
                for one in plan.routines
                for at, name in enumerate(one.arguments)
                if at not in one.lags
            ),
        }
    )
    symbols = dict(zip(own, PYTHON.names(own), strict=True))
    routines = [_public(routine, symbols) for routine in plan.routines]
    return joined([_preamble(plan, symbols), FORM, *support(plan), *routines])


def support(plan: Listing) -> list[str]:
    """What the routines call."""
    runtime = [filled(source) for name, source in RUNTIME.items() if plan.uses(name)]
    runtime += [DELAYED] if any(routine.lags for routine in plan.routines) else []
    return [*runtime, *map(_helper, plan.helpers)]


def imports(plan: Listing) -> str:
    scipy = "\nfrom scipy import special" if any(map(plan.uses, FROM_SCIPY)) else ""
    return f"import numpy as np{scipy}"


def joined(parts: list[str]) -> str:
    return "\n".join(map(_folded, "\n\n\n".join(parts).split("\n"))) + "\n"


def _folded(line: str) -> str:
    return line if len(line) <= LINE + 4 else folded(line)


def _preamble(plan: Listing, symbols: dict[str, str]) -> str:
    names = ", ".join(f'"{name}"' for name in symbols.values())
    renamed = ", ".join(f'"{old}": "{new}"' for old, new in symbols.items() if old != new)
    return (
        f"{comment('#', plan.header)}\n\nimport functools\nimport inspect\nimport math\n\n"
        f"{imports(plan)}\n\n_SYMBOLS = {{{names}}}\n_RENAMED = {{{renamed}}}"
    )


def _helper(routine: Routine) -> str:
    body = Body(routine, PYTHON, routine.arguments)
    return _function(f"def _{routine.name}({', '.join(routine.arguments)}):", routine, [], body)


def _public(routine: Routine, symbols: dict[str, str]) -> str:
    """The predictor takes the whole signal `u`, and delays it itself."""
    lags, own = routine.lags, routine.arguments
    arguments = [f"_u{lags[at]}" if at in lags else symbols[name] for at, name in enumerate(own)]
    keywords = dict.fromkeys("u" if at in lags else name for at, name in enumerate(arguments))
    signature = (
        f"def {PYTHON.names([routine.name])[0]}({', '.join(['*', *keywords]) if keywords else ''}):"
    )
    delays = [f"_u{lag} = _delayed(u, {lag})" for lag in lags.values()]
    return "@_form\n" + _function(signature, routine, delays, Body(routine, PYTHON, arguments))


def _function(signature: str, routine: Routine, first: list[str], body: Body) -> str:
    lines = [f'"""{routine.meaning}."""'] if routine.meaning else []
    statements = [f"{name} = {code}" for name, code in body.assignments]
    if routine.is_complex:
        statements.append("return ({}) + 1j * ({})".format(*body.results))
    elif routine.shape:
        width = routine.shape[1]
        rows = (body.results[at : at + width] for at in range(0, len(body.results), width))
        statements += ["return [", *(f"    [{', '.join(row)}]," for row in rows), "]"]
    else:
        statements.append(f"return {body.results[0]}")
    lines += [*first, *_recycled(statements, [name for name, _ in body.assignments])]
    return signature + "\n" + textwrap.indent("\n".join(lines), "    ")


def _recycled(statements: list[str], variables: list[str]) -> Iterator[str]:
    """Each variable takes the name of one that is no longer needed, which frees that array."""
    words = [re.split(r"(\w+)", statement) for statement in statements]
    last_use = {word: at for at, line in enumerate(words) for word in line}
    names: dict[str, str] = {}
    free = variables[::-1]
    for at, line in enumerate(words):
        spent = [word for word in dict.fromkeys(line) if last_use[word] == at]
        free += [names[word] for word in spent if word in names]
        if at < len(variables):
            names[variables[at]] = free.pop()
        yield "".join(names.get(word, word) for word in line)
