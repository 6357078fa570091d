import subprocess
import sys

import numpy as np
from numba.core import event

import symwiener as sw
from symwiener.numeric.compiler import entry_point


def test_a_kernel_that_cannot_be_cached_still_runs_and_says_so_once(capsys):
    names = {}
    exec("def double(a):\n    a[0] *= 2", names)  # it has no file, so there is no place for a cache
    double, values = entry_point(names["double"]), np.ones(1)
    double(values)
    double(values)
    assert values[0] == 4 and capsys.readouterr().err.count("compiling") == 1


def test_no_model_waits_for_the_compiler():
    def use(sensor, **noises):
        model = sw.Wiener("b/(q - 0.5)", sensor, **noises)
        u, y = sw.simulate(model, {"b": 1}, input=sw.Gaussian(1), n=40, rng=0)
        fit = sw.fit(model, u, y, initial="unknown")
        fit.predict_interval(u, y=y), fit.smooth(u, y)

    coloured = sw.Gaussian(0.1, filter="1/(1 - 0.5/q)")
    use("x**3", var_v=0.1, var_e=0.1)
    with event.install_recorder("numba:compile") as recorder:
        use("x + x**3", v=coloured, e=sw.Uniform(0.1))
        use("tanh(x)", v=coloured, e=coloured)
        use("x", v=coloured, var_e=0)
        use("x + x**3", v=coloured, var_e=0)
        use("sign(x)", v=sw.Laplace(0.1), e=coloured)
    assert not recorder.buffer


def test_forms_need_no_compiler():
    code = (
        "import sys, symwiener as sw\n"
        "sw.derive(sw.Wiener('b/q', 'x**3', v=sw.Gaussian(filter='1/(1 - c/q)'))).variance\n"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0
