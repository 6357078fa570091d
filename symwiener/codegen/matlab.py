"""A script for MATLAB and Octave, which leaves the forms as function handles in a struct `sw`.

MATLAB keeps a script's functions private, so handles are how one file can offer several.
"""

from symwiener.codegen.plan import Listing, Routine, make_listing
from symwiener.codegen.quadrature import filled
from symwiener.codegen.selection import Selection
from symwiener.codegen.syntax import USUAL, Body, Language, comment, folded, notes

MATLAB = Language(
    spelling={
        **USUAL,
        "*": ".*",
        "/": "./",
        "nan": "NaN",
        "inf": "Inf",
        "True": "true",
        "False": "false",
        "Not": "not({})",
        "Unequality": "{} ~= {}",
        "Abs": "abs({})",
        "Max": "max({}, {})",
        "Min": "min({}, {})",
        "copysign": "({} * (1 - 2 * ({} < 0)))",
        "pow": "power({}, {})",
        "where": "sw_where({}, {}, {})",
        "integrate": "sw_integrate(@sw_{}, {}, {}, {{{}}})",
        "refine": "sw_refine(@sw_{}, {}, {}, {{{}}})",
        "sum_integers": "sw_sum_integers(@sw_{}, {{{}}})",
    },
    reserved=(
        "arguments|break|case|catch|classdef|continue|do|else|elseif|enumeration|events|for"
        "|function|global|if|methods|otherwise|parfor|persistent|properties|return|spmd|switch|try"
        r"|until|while|double|out|n?(var)?arg(in|out)|(end_?)?unwind_protect\w*|end_try_catch|sw_\w+"
        "|end(arguments|classdef|enumeration|events|for|function|if|methods|parfor|properties|spmd"
        "|switch|while)?"
    ),
)

MATRIX = """\
function out = sw_matrix(rows, entries)
    % Entries in rows. If they are arrays, their dimensions follow the matrix's two.
    zero = 0;
    for k = 1:numel(entries), zero = zero + zeros(size(entries{k})); end
    out = zeros(numel(entries), numel(zero));
    for k = 1:numel(entries), out(k, :) = reshape(entries{k} + zero, 1, []); end
    shape = size(zero);
    if isvector(zero), shape = numel(zero); end
    out = reshape(permute(reshape(out, [], rows, numel(zero)), [2, 1, 3]), ...
            [rows, numel(entries) / rows, shape]);
end"""

RUNTIME = {
    "where": """\
function out = sw_where(test, yes, no)
    % yes where test holds, and no elsewhere. The other one may be NaN without harm.
    zero = zeros(size(test + yes + no));
    test = test + zero > 0;
    yes = yes + zero;
    out = no + zero;
    out(test) = yes(test);
end""",
    "integrate": """\
function panel = sw_measure(f, start, stop, p)
    % Clenshaw-Curtis on 33 points: its gap to the rule on 17, and the integrals of f and |f|.
    nodes = [$NODES];
    weights = [$WEIGHTS];
    checks = [$CHECKS];
    half = abs(stop - start) / 2;
    y = half * f((start + stop) / 2 + half * [-nodes; nodes], p{:}) + zeros(2, 17);
    y(~isfinite(y) & ([nodes; nodes] == 1 | half < $NARROW)) = 0;  % f may be singular at an end
    panel = [abs(sum(y) * checks'), sum(y) * weights', sum(abs(y)) * weights', start, stop];
end

function out = sw_integrate(f, lower, upper, p)
    % The integral of f(w, p{:}), which holds a density of unit scale about zero.
    zero = zeros(size(lower + upper));
    for k = 1:numel(p), zero = zero + zeros(size(p{k})); end
    arrays = cellfun(@(a) a + zero, [{lower, upper}, p], 'UniformOutput', false);
    out = arrayfun(@(a, b, varargin) sw_integrate_once(f, a, b, varargin), arrays{:});
end

function out = sw_integrate_once(f, lower, upper, p)
    centre = min(max(0, lower), upper);
    panels = zeros(0, 5);
    for limit = [lower, upper]
        start = centre;
        while start ~= limit && size(panels, 1) < $PANELS / 2
            stop = min(max(limit, start - $WIDTH), start + $WIDTH);
            panels = [panels; sw_measure(f, start, stop, p)];
            alive = panels(end, 3) > $NEGLIGIBLE * sum(panels(:, 3));
            if ~(abs(stop - centre) < $REACH || alive), break; end
            start = stop;
        end
    end
    while ~isempty(panels) && size(panels, 1) < $PANELS
        [gap, worst] = max(panels(:, 1));
        if ~(gap > $TOLERANCE * sum(panels(:, 3))), break; end
        start = panels(worst, 4);
        stop = panels(worst, 5);
        panels(worst, :) = sw_measure(f, start, (start + stop) / 2, p);
        panels = [panels; sw_measure(f, (start + stop) / 2, stop, p)];
    end
    out = sum(panels(:, 2));
end""",
    "refine": """\
function out = sw_refine(f, out, total, p)
    % A formula's value, or f(p{:}) where its terms, which add up to total, have cancelled.
    lost = total > $CANCELLATION * abs(out);
    if ~any(lost(:)), return; end
    for k = 1:numel(p)
        whole = p{k} + zeros(size(out));
        p{k} = whole(lost);
    end
    better = f(p{:});
    agrees = lost;
    agrees(lost) = abs(better - out(lost)) <= $ROUNDING * total(lost);
    out(agrees) = better(agrees(lost));
end""",
    "sum_integers": """\
function out = sw_sum_integers(f, p)
    % The sum of f(j, p{:}) over all integers, for terms that die away from j = 0.
    out = f(0, p{:});
    total = abs(out);
    previous = 0;
    for j = 1:$TERMS
        left = f(-j, p{:});
        right = f(j, p{:});
        last = abs(left) + abs(right);
        out = out + (left + right);
        total = total + last;
        alive = last + previous > $NEGLIGIBLE * total;
        if j >= 3 && ~any(alive(:)), break; end
        previous = last;
    end
    out(alive) = NaN;
end""",
}


def render(selection: Selection) -> str:
    plan = make_listing(selection)
    usage = ("", "Run this script, and then call the handles in sw. Arguments may be arrays.")
    handles = [f"sw.{routine.name} = @sw_{routine.name};" for routine in plan.routines]
    parts = [comment("%", plan.header + usage), "\n".join(["sw = struct();", *handles])]
    parts += map(_public, plan.routines)
    return joined([*parts, *support(plan)])


def support(plan: Listing) -> list[str]:
    """What the routines call."""
    parts = [_function(helper, list(helper.arguments), []) for helper in plan.helpers]
    parts += [MATRIX] if any(routine.shape for routine in plan.routines) else []
    return parts + [filled(source) for name, source in RUNTIME.items() if plan.uses(name)]


def joined(parts: list[str]) -> str:
    return "\n".join(map(_folded, "\n\n".join(parts).split("\n"))) + "\n"


def _folded(line: str) -> str:
    return line if "%" in line else folded(line, " ...")


def _public(routine: Routine) -> str:
    arguments = MATLAB.names(routine.arguments, routine.lags)
    remarks = comment("%", notes(routine, arguments)).split("\n")
    conversions = [f"{name} = double({name});" for name in arguments]  # integers would saturate
    return _function(routine, arguments, remarks + conversions)


def _function(routine: Routine, arguments: list[str], first: list[str]) -> str:
    body = Body(routine, MATLAB, arguments)
    lines = [*first, *(f"{name} = {code};" for name, code in body.assignments)]
    if routine.shape:
        lines += [f"out{{{at}}} = {code};" for at, code in enumerate(body.results, start=1)]
    value = f"sw_matrix({routine.shape[0]}, out)" if routine.shape else body.results[0]
    signature = f"function out = sw_{routine.name}({', '.join(arguments)})"
    return "\n    ".join([signature, *lines, f"out = {value};"]) + "\nend"
