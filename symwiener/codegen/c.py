"""C99 that needs only math.h."""

import re

from symwiener.codegen.plan import Listing, Routine, make_listing
from symwiener.codegen.quadrature import filled
from symwiener.codegen.selection import Selection
from symwiener.codegen.syntax import USUAL, Body, Language, comment, folded, notes

C = Language(
    spelling={
        **USUAL,
        "nan": "NAN",
        "inf": "INFINITY",
        "True": "1",
        "False": "0",
        "And": "{} && {}",
        "Or": "{} || {}",
        "Not": "{} == 0",
        "where": "{} ? {} : {}",
        "Abs": "fabs({})",
        "Max": "fmax({}, {})",
        "Min": "fmin({}, {})",
        "copysign": "copysign({}, {})",
        "pow": "pow({}, {})",
        "sign": "sw_sign({})",
        "erfcx": "sw_erfcx({})",
        "nothing": "0",
        "integrate": "sw_integrate(sw_{}, {}, {}, (const double[]){{{}}})",
        "refine": "sw_refine(sw_{}, {}, {}, (const double[]){{{}}})",
        "sum_integers": "sw_sum_integers(sw_{}, (const double[]){{{}}})",
    },
    reserved=(
        "alignas|alignof|asm|auto|bool|break|case|char|const|constexpr|continue|default|do|double"
        "|else|enum|extern|false|float|for|goto|if|inline|int|long|nullptr|register|restrict|return"
        "|short|signed|sizeof|static|static_assert|struct|switch|thread_local|true|typedef|typeof"
        "|union|unsigned|void|volatile|while|out|linux|unix|i386|math_errhandling|MAXFLOAT"
        r"|(sw|M|FP|MATH|HUGE)_\w+"
    ),
)

RUNTIME = {
    "sign": """\
static double sw_sign(double z)
{
    return (z > 0) - (z < 0);
}""",
    "erfcx": """\
// exp(z^2) erfc(z) for z >= 0. fma recovers what rounding took from the square.
static double sw_erfcx(double z)
{
    const double square = z * z;
    if (z < 26) return erfc(z) * exp(square) * (1 + fma(z, z, -square));
    double fraction = z;
    for (int k = 8; k > 0; k--) fraction = z + 0.5 * k / fraction;
    return 0.5641895835477563 / fraction;
}""",
    "integrate": """\
typedef struct { double start, end, value, size, error; } sw_panel;

// Clenshaw-Curtis on 33 points: the integrals of f and |f|, and the gap to the rule on 17.
static sw_panel sw_measure(double (*f)(double, const double[]), double start, double end,
        const double p[])
{
    static const double nodes[] = {$NODES};
    static const double weights[] = {$WEIGHTS};
    static const double checks[] = {$CHECKS};
    const double middle = (start + end) / 2, half = fabs(end - start) / 2;
    sw_panel panel = {start, end, 0, 0, 0};
    for (int k = 0; k < 34; k++) {
        const double y = half * f(middle + (k % 2 ? half : -half) * nodes[k / 2], p);
        if ((k < 2 || half < $NARROW) && !isfinite(y)) continue;  // f may be singular at an end
        panel.value += weights[k / 2] * y;
        panel.size += weights[k / 2] * fabs(y);
        panel.error += checks[k / 2] * y;
    }
    panel.error = fabs(panel.error);
    return panel;
}

// The integral of f(w, p), which holds a density of unit scale about zero.
static double sw_integrate(double (*f)(double, const double[]), double lower, double upper,
        const double p[])
{
    sw_panel panels[$PANELS];
    const double centre = fmin(fmax(0, lower), upper);
    double size = 0;
    int count = 0;
    for (int side = 0; side < 2; side++) {
        const double limit = side ? upper : lower;
        for (double start = centre; start != limit && count < $PANELS / 2;) {
            const double end = fmin(fmax(limit, start - $WIDTH), start + $WIDTH);
            const double last = (panels[count++] = sw_measure(f, start, end, p)).size;
            size += last;
            if (fabs(end - centre) >= $REACH && !(last > $NEGLIGIBLE * size)) break;
            start = end;
        }
    }
    for (;;) {
        double value = 0;
        int worst = 0;
        size = 0;
        for (int k = 0; k < count; k++) {
            value += panels[k].value;
            size += panels[k].size;
            if (panels[k].error > panels[worst].error) worst = k;
        }
        if (count == 0 || count == $PANELS) return value;
        if (!(panels[worst].error > $TOLERANCE * size)) return value;
        const double start = panels[worst].start, end = panels[worst].end;
        panels[worst] = sw_measure(f, start, (start + end) / 2, p);
        panels[count++] = sw_measure(f, (start + end) / 2, end, p);
    }
}""",
    "refine": """\
// A formula's value, or f(p) if its terms, which add up to size, have cancelled each other.
static double sw_refine(double (*f)(const double[]), double value, double size, const double p[])
{
    const double better = size > $CANCELLATION * fabs(value) ? f(p) : value;
    return fabs(better - value) <= $ROUNDING * size ? better : value;
}""",
    "sum_integers": """\
// The sum of f(j, p) over all integers, for terms that die away from j = 0.
static double sw_sum_integers(double (*f)(double, const double[]), const double p[])
{
    double value = f(0, p), size = fabs(value), previous = 0;
    for (long j = 1; j < $TERMS; j++) {
        const double left = f(-j, p), right = f(j, p), last = fabs(left) + fabs(right);
        value += left + right;
        size += last;
        if (j >= 3 && !(last + previous > $NEGLIGIBLE * size)) return value;
        previous = last;
    }
    return NAN;
}""",
}


def render(selection: Selection) -> str:
    plan = make_listing(selection)
    routines = ["\n".join(_public(routine)) for routine in plan.routines]
    parts = [comment("//", plan.header), "#include <math.h>", *support(plan), *routines]
    return "\n\n".join(parts) + "\n"


def support(plan: Listing) -> list[str]:
    """What the routines call."""
    runtime = [_runtime(source) for name, source in RUNTIME.items() if plan.uses(name)]
    return [*runtime, *("\n".join(_helper(routine)) for routine in plan.helpers)]


def _runtime(source: str) -> str:
    return "\n".join(map(folded, filled(source).split("\n")))


def _helper(routine: Routine) -> list[str]:
    own = "".join(f"double {name}, " for name in routine.arguments if name[0] != "p")
    signature = f"static double sw_{routine.name}({own}const double p[])"
    arguments = [re.sub(r"^p(\d+)", r"p[\1]", name) for name in routine.arguments]
    return _function(routine, signature, arguments)


def _public(routine: Routine) -> list[str]:
    arguments = C.names(routine.arguments, routine.lags)
    parameters, remarks = [f"double {name}" for name in arguments], notes(routine, arguments)
    if routine.shape:
        parameters.append("double out[]")
        size = " by ".join(map(str, routine.shape))
        remarks.append(f"Fills out with {size} entries, row by row, and returns the first.")
    signature = f"double sw_{routine.name}({', '.join(parameters) or 'void'})"
    return [comment("//", remarks), *_function(routine, signature, arguments)]


def _function(routine: Routine, signature: str, arguments: list[str]) -> list[str]:
    body = Body(routine, C, arguments)
    lines = [f"const double {name} = {code};" for name, code in body.assignments]
    words = set(re.findall(r"\w+", " ".join(lines + body.results)))
    declared = re.findall(r"double (?!sw_\w+\(|out\[)(\w+)", signature)
    lines[:0] = [f"(void){name};" for name in declared if name not in words]
    if routine.shape:
        lines += [f"out[{at}] = {code};" for at, code in enumerate(body.results)]
    lines.append(f"return {'out[0]' if routine.shape else body.results[0]};")
    return [folded(signature), "{", *(folded(f"    {line}") for line in lines), "}"]
