"""Exported code is compiled and run, and must give what `lambdify` gives."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from programs import run
from sympy import Symbol

import symwiener as sw
from symwiener.model.symbols import t, u

TAPS = "theta + q**-1"
MOMENTS = ["mean", "variance", "third_moment"]
AWKWARD = "lambda*x + double*x**2 + end*sat(x, out) + e*t1 + Symbol('pi') + np*exp_*lambda_*M_PI"
# Name -> (model, input, forms, the values of m).
CASES = {
    "cubic": (sw.Wiener(TAPS, "x**3"), sw.Uniform(), None, [0, 1.3]),
    "constant entries": (sw.Wiener(TAPS, "x", var_v=1, var_e=2), sw.Gaussian(var=1), None, [2]),
    "huge integers": (sw.Wiener("1", "x**25"), None, ["fourth_moment"], [0.3]),
    "shift": (sw.Wiener("1", "(x - 100)**7"), None, MOMENTS, [100.1]),
    "pole": (sw.Wiener("1/(q - a)", "x + c*x**3"), sw.Laplace(), ["bla", "bla_jacobian"], [0]),
    "names": (sw.Wiener("u_0 + Symbol('gamma')/q", AWKWARD), None, ["gamma", "predictor"], [0.4]),
    "saturation": (sw.Wiener(TAPS, "sat(x, a)"), sw.Gaussian(), None, [0.1, -0.9, 1.4]),
    "tails": (sw.Wiener("1", "relu(x)", var_e=0), None, ["mean", "variance"], [-12, 0, 12]),
    "narrow": (sw.Wiener("1", "sat(x, 0.001)", var_e=0), None, ["variance", "kappa"], [0.2, 5]),
    "relay": (sw.Wiener("1", "sign(x)", var_e=0), None, [*MOMENTS, "fim"], [-6, 0.1, 6]),
    "waves": (sw.Wiener("1", "x*exp(a*x) + sin(x)"), None, MOMENTS, [-1, 0.5]),
    "lattice": (sw.Wiener("1", "quantize(x, a)"), None, ["mean", "variance", "fim"], [0.2, 31]),
    "integral": (sw.Wiener("1", "tanh(x)", var_e=0), None, MOMENTS, [0.3, -9]),
    "steep": (sw.Wiener("1", "erf(300*x) + atan(x)"), None, ["mean", "fim"], [0.37]),
    "laplace": (sw.Wiener("1", "abs(x)", v=sw.Laplace()), None, MOMENTS, [0.2, -2]),
    "nested": (sw.Wiener("1", "quantize(x, a)", v=sw.Uniform()), None, ["variance"], [0.3]),
    "binary": (sw.Wiener("1", "Max(x, a, x**2)", v=sw.Binary()), None, MOMENTS, [0.3, -2]),
}
SIGNAL = [0.3, -0.8]


@cache
def calls(case):
    """The forms, and for each call its name, keywords, positional arguments and right value."""
    model, law, names, points = CASES[case]
    forms = sw.derive(model, law)
    rng = np.random.default_rng(0)
    values = {name: rng.uniform(0.35, 0.9) for name in forms.symbols}
    settings = [values | {"m": m} for m in points]
    if case in ("saturation", "lattice", "integral"):
        settings += [values | {"m": 0.3, "sigma_v": 0.0}, values | {"m": np.nan}]
    found = []
    for name in names or forms.names:
        if name == "bla_cov" and case == "saturation":
            continue
        form = getattr(forms, name)
        samples = {u(t - lag): Symbol("u" + " " * lag) for lag in range(2)}
        order = sorted(map(str, form.xreplace(samples).free_symbols))
        for setting in settings if "m" in order else settings[:1]:
            keywords = {key: setting[key] for key in order if key in setting}
            keywords |= {"u": SIGNAL} if name == "predictor" else {}
            positional = [(setting | {"u": SIGNAL[1], "u ": SIGNAL[0]})[key] for key in order]
            value = forms.lambdify(name)(**keywords)
            found.append((name, keywords, positional, value[-1] if "u" in keywords else value))
    return forms, found


def source(case, language):
    return sw.export(calls(case)[0], language, CASES[case][2])


def assert_agrees(output, case):
    numbers = iter(output.split())
    for name, keywords, _, value in calls(case)[1]:
        got = [float(next(numbers)) for _ in range(np.size(value))]
        assert_allclose(got, np.ravel(value), rtol=1e-12, err_msg=f"{case}: {name}({keywords})")
    assert next(numbers, None) is None


@pytest.mark.parametrize("case", CASES)
def test_c(tmp_path, case):
    lines = []
    for name, _, positional, value in calls(case)[1]:
        arguments = [repr(float(x)).replace("nan", "NAN") for x in positional]
        if np.ndim(value):
            lines.append(f"sw_{name}({', '.join([*arguments, 'out'])});")
            lines += [f'printf("%.17g\\n", out[{at}]);' for at in range(value.size)]
        else:
            lines.append(f'printf("%.17g\\n", sw_{name}({", ".join(arguments)}));')
    main = "#include <stdio.h>\ndouble out[99];\nint main(void) {\n" + "\n".join(lines) + "}\n"
    (tmp_path / "forms.c").write_text(source(case, "c") + main)
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    run(["gcc", *strict, "forms.c", "-o", "forms", "-lm"], tmp_path)
    assert_agrees(run([tmp_path / "forms"], tmp_path), case)


def test_octave(tmp_path):
    script = []
    for number, case in enumerate(CASES):
        (tmp_path / f"forms{number}.m").write_text(source(case, "matlab"))
        script += ["clear all;", f"forms{number};"]
        for name, _, positional, _ in calls(case)[1]:
            script.append(f"printf('%.17g\\n', sw.{name}({', '.join(map(str, positional))})');")
        script.append("disp('next');")
    (tmp_path / "main.m").write_text("\n".join(script))
    outputs = run(["octave-cli", "--norc", "main.m"], tmp_path).split("next")
    for case, output in zip(CASES, outputs[:-1], strict=True):
        assert_agrees(output, case)


def test_octave_takes_arrays_and_integers(tmp_path):
    forms = sw.derive(sw.Wiener(TAPS, "tanh(x) + quantize(x, 1)"))
    matrix = sw.derive(sw.Wiener("a + b/q + 1/q**2", "x**3"), sw.Uniform())
    (tmp_path / "one.m").write_text(sw.export(forms, "matlab", "mean"))
    (tmp_path / "two.m").write_text(sw.export(matrix, "matlab", "bla_jacobian"))
    script = (
        "one; printf('%.17g\\n', sw.mean(int8([1; 2]), [0, 0.4, 0.7])');"
        "two; printf('%.17g\\n', permute(sw.bla_jacobian([1, 2, 3, 4], 2, 3, 4), [2, 1, 3]));"
    )
    mean = forms.lambdify("mean")(m=[[1], [2]], sigma_v=[0, 0.4, 0.7])
    jacobian = matrix.lambdify("bla_jacobian")(a=[1, 2, 3, 4], b=2, sigma_u=3, sigma_v=4)
    got = np.array(run(["octave-cli", "--norc", "--eval", script], tmp_path).split(), float)
    assert_allclose(got, [*mean.ravel(), *jacobian.ravel()], rtol=1e-12)


def test_python_without_sympy(tmp_path):
    for number, case in enumerate(CASES):
        (tmp_path / f"forms{number}.py").write_text(source(case, "python"))
    script = """if True:
        import json, sys
        sys.modules["sympy"] = sys.modules["symwiener"] = None
        for number, calls in enumerate(json.loads(sys.argv[1])):
            for name, keywords in calls:
                value = getattr(__import__(f"forms{number}"), name)(**keywords)
                print(*(value[-1:] if "u" in keywords else value.ravel()))
            print("next")
    """
    work = json.dumps([[call[:2] for call in calls(case)[1]] for case in CASES])
    outputs = run([sys.executable, "-W", "error", "-c", script, work], tmp_path).split("next")
    for case, output in zip(CASES, outputs[:-1], strict=True):
        assert_agrees(output, case)


@pytest.mark.parametrize("case", ["constant entries", "cubic", "nested"])
def test_python_broadcasts_like_lambdify(case):
    module, forms = {}, calls(case)[0]
    exec(source(case, "python"), module)
    values = {name: np.array([[1], [2]], np.int8) for name in forms.symbols}
    for name in CASES[case][2] or forms.names:
        given = values | {"u" if name == "predictor" else "m": np.array([100, 0, -3], np.int8)}
        assert_allclose(module[name](**given), forms.lambdify(name)(**given), 1e-12, strict=True)
    with pytest.raises(TypeError, match="sigma_w"):
        module["variance"](**values, m=0, sigma_w=1)


def test_python_on_more_points_than_a_block():
    module, forms = {}, calls("saturation")[0]
    exec(sw.export(forms, "python", "gamma"), module)
    given = {"m": np.linspace(-3, 3, 3000), "a": [[0.3], [0.5], [2]], "sigma_v": 0.5, "sigma_e": 1}
    assert_allclose(module["gamma"](**given), forms.lambdify("gamma")(**given), 1e-12, strict=True)


def test_mild_losses_in_the_moments_do_not_add_up_to_quadrature():
    module = {}
    exec(sw.export(calls("saturation")[0], "python", "gamma"), module)
    del module["_integrate"]
    assert np.isfinite(module["gamma"](m=[1.5, -3], a=0.5, sigma_v=0.5, sigma_e=0.5)).all()


def test_invalid_values_give_nan():
    module = {}
    exec(sw.export(sw.derive(sw.Wiener("1", "sat(x, lo, hi)")), "python", "mean"), module)
    means = module["mean"](m=0, lo=[-1, 2, -1], hi=1, sigma_v=[1, 1, -1])
    assert np.isnan(means).tolist() == [False, True, True]


def test_thousands_of_terms():
    forms, module = sw.derive(sw.Wiener("1", "poly(x, 12)")), {}
    exec(sw.export(forms, "python", "fourth_moment"), module)
    values = dict.fromkeys(forms.symbols, 0.5) | {"m": 0.25}
    assert_allclose(module["fourth_moment"](**values), forms.lambdify("fourth_moment")(**values))


def test_exporting_loads_no_numpy():
    script = (
        "import sys, symwiener as sw; from symwiener.codegen import FORMATS;"
        "forms = sw.derive(sw.Wiener('a + 1/q', 'relu(x)'), sw.Uniform());"
        "[sw.export(forms, format) for format in FORMATS]; sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
