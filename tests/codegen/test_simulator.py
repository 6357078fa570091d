"""An exported fit is compiled and run, and must give what `predict` gives."""

from functools import cache

import numpy as np
import pytest
from fitted import fit_at
from numpy.testing import assert_allclose
from programs import run

import symwiener as sw
from symwiener.system.inputs import Input
from symwiener.system.prediction import conditional_mean

NOISE = {"sigma_v": 0.3, "sigma_e": 0.1}
NAMES = ["a\\", "b??/", "*/ %{\nerror('x')\r\u202e °C", "long \\" * 40]
COLOURED = sw.Gaussian(filter="(1 + 0.5/q)/(1 - c/q)")
DRIFT = sw.Gaussian(filter="1/(1 - 1/q)")
# Name -> (model, estimates, dt).
CASES = {
    "static": (sw.Wiener("K", "x**3"), {"K": -2}, None),
    "taps": (sw.Wiener("a + q**-7", "tanh(x)", offset="c"), {"a": 0.5, "c": -0.2}, None),
    "sections": (
        sw.Wiener("b*(1 + 1/q)/(1 - 0.999/q)**4/(q**2 - q + a)", "sat(x, c)", v=COLOURED),
        {"b": 2e-7, "a": 0.6, "c": 0.7},
        0.1,
    ),
    "sums": (
        sw.Wiener("b/(q - 1)**2/(q - a)", "x + x**2/9", actuator="deadzone(u, w)", offset=1),
        {"b": 1e-3, "a": -0.5, "w": 0.2},
        None,
    ),
    "dead time": (
        sw.Wiener("K*exp(-L*s)/(tau*s + 1)**2", "quantize(x, 0.5)", actuator="u + sat(u, 1)**2"),
        {"K": 2, "L": 1.3, "tau": 3},
        0.5,
    ),
    "whole samples": (
        sw.Wiener("(s + a)*exp(-L*s)/(s + 2)", "abs(x)", v=sw.Laplace()),
        {"a": 1, "L": 3 * 0.1},
        0.1,
    ),
    "stiff": (
        sw.Wiener("-R - K/(1e-5*s + 1) - 30/(2000*s + 1)/(s**2 + 0.1*s + 4)", "relu(x)", var_v=0),
        {"R": 0.1, "K": 1},
        1.0,
    ),
    "ramp": (
        sw.Wiener("K*(4*s**2 + s + 1)*exp(-0.25*s)/s**2/(s + 1)", "x", v=DRIFT, offset=3),
        {"K": 0.01},
        0.2,
    ),
    "names": (
        sw.Wiener(
            dict(zip(NAMES, ["exp(-0.7*s)", "end/(s + 1)", "0", "0.1/s"], strict=True)),
            "lambda*x + sat(x, double) + state*t1*np*x**2",
            actuator={NAMES[1]: "sqrt(relu(u) + out)"},
        ),
        {"end": 1, "lambda": 0.5, "double": 1, "state": 0.1, "t1": 1, "np": 1, "out": 0},
        0.3,
    ),
    "no input": (sw.Wiener("0", "exp(x)", v=COLOURED), {"c": 0.9}, None),
}
SAMPLES = 40


@cache
def prepared(case):
    """The fit, two runs as rows of inputs whose first is for `init`, and their right outputs."""
    model, at, dt = CASES[case]
    fit, size = fit_at(model, NOISE | at, dt), len(model.paths)
    u = np.random.default_rng(0).standard_normal((size, SAMPLES))
    from_rest = fit.predict(dict(zip(model.inputs, u, strict=True)) if size > 1 else u[0])
    level = 1e-6 ** (case == "sections") * np.linspace(0.6, 0.9, size)
    held = np.where(np.arange(SAMPLES) < 20, level[:, None], u)
    m = fit.system.dynamics.response(fit.theta, Input.of(held, dt), level)
    from_level = conditional_mean(fit.system, fit.theta, m)
    assert fit.system.dynamics.integrators or np.ptp(from_level[:20]) == 0
    runs = [np.vstack((0 * level, u.T)), np.vstack((level, held.T))]
    return fit, runs, np.concatenate((from_rest, from_level))


def check(found, case):
    assert_allclose(found, prepared(case)[2], rtol=1e-10, atol=1e-10, err_msg=case)


def simulated(source, runs):
    exec(source, module := {})
    states = [module["init"](rows[0]) for rows in runs]
    return [
        module["step"](one, u) for one, rows in zip(states, runs, strict=True) for u in rows[1:]
    ]


@pytest.mark.parametrize("case", CASES)
def test_python(case):
    fit, runs, _ = prepared(case)
    source = sw.export(fit, "python")
    assert "import sym" not in source
    check(simulated(source, runs), case)


@pytest.mark.parametrize("case", CASES)
def test_c(case, tmp_path):
    fit, runs, _ = prepared(case)
    numbers = ", ".join(map(repr, np.ravel(runs).tolist()))
    (tmp_path / "plant.c").write_text(sw.export(fit, "c"), encoding="utf-8")
    (tmp_path / "main.c").write_text(f"""
#include "plant.c"
#include <stdio.h>
int main(void) {{
    static const double u[] = {{{numbers}}};
    sw_state state;
    for (int k = 0; k < {2 * SAMPLES + 2}; k++)
        if (k % {SAMPLES + 1} == 0) sw_init(&state, u + k * {runs[0].shape[1]});
        else printf("%.17g\\n", sw_step(&state, u + k * {runs[0].shape[1]}));
    return 0;
}}
""")
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    run(["gcc", *flags, "main.c", "-o", "main", "-lm"], tmp_path)
    check(np.array(run([str(tmp_path / "main")], tmp_path).split(), float), case)


def test_octave(tmp_path):
    lines = []
    for number, case in enumerate(CASES):
        fit, runs, _ = prepared(case)
        (tmp_path / f"plant{number}.m").write_text(sw.export(fit, "matlab"), encoding="utf-8")
        lines.append(f"plant{number};")
        for rows in runs:
            lines += [
                f"u = [{'; '.join(', '.join(map(repr, row)) for row in rows.tolist())}];",
                "state = sw.init(u(1, :));",
                "for k = 2:rows(u), [y, state] = sw.step(state, u(k, :)); printf('%.17g ', y); end",
            ]
    (tmp_path / "main.m").write_text("\n".join(lines))
    found = np.array(run(["octave-cli", "--norc", "main.m"], tmp_path).split(), float)
    for case, row in zip(CASES, found.reshape(len(CASES), -1), strict=True):
        check(row, case)


def test_another_step_is_exact_and_an_integrator_ramps_from_the_offset():
    model = sw.Wiener("K*exp(-L*s)/s", "x", var_v=0, var_e=1, offset=5)
    source = sw.export(fit_at(model, {"K": 2, "L": 0.33}), "python", dt=0.1)
    found, t = simulated(source, [[1.0] + [4.0] * 10]), 0.1 * np.arange(10)
    assert_allclose(found, 5 + 2 * t + 2 * 3 * np.maximum(t - 0.33, 0), rtol=1e-13)
    assert "no steady state" in source


@pytest.mark.parametrize(
    ("model", "arguments", "cause"),
    [
        (sw.Wiener("1/(s + 1)", "x"), {}, "dt="),
        (sw.Wiener("1/(s + 1)", "x"), {"dt": -1}, "positive number"),
        (sw.Wiener("exp(-9*s)", "x"), {"dt": 1e-9}, "dead time is over the limit"),
        (sw.Wiener("1/q", "x"), {"format": "latex"}, "c, python, matlab"),
        (sw.Wiener("1/q", "x"), {"names": ["mean"]}, "exported whole"),
        (sw.Wiener("1/q", "sign(x)", v=DRIFT), {}, "v drifts"),
    ],
)
def test_refusals(model, arguments, cause):
    with pytest.raises(sw.SymwienerError, match=cause):
        sw.export(fit_at(model, NOISE), **{"format": "c"} | arguments)


def test_a_step_that_does_not_apply_is_refused():
    with pytest.raises(sw.SymwienerError, match=r"fitted at a step of 0\.1"):
        sw.export(prepared("sections")[0], "c", dt=0.2)
    with pytest.raises(sw.SymwienerError, match="forms have none"):
        sw.export(sw.derive(sw.Wiener("1", "x")), "c", dt=0.2)
