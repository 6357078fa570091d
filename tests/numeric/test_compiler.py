import subprocess
import sys

import numpy as np

from symwiener.numeric.predictor.compiler import entry_point


def test_a_kernel_that_cannot_be_cached_still_runs_and_says_so_once(capsys):
    names = {}
    exec("def double(a):\n    a[0] *= 2", names)  # it has no file, so there is no place for a cache
    double, values = entry_point(names["double"]), np.ones(1)
    double(values)
    double(values)
    assert values[0] == 4 and capsys.readouterr().err.count("compiling") == 1


def test_forms_need_no_compiler():
    code = (
        "import sys, symwiener as sw\n"
        "sw.derive(sw.Wiener('b/q', 'x**3', v=sw.Gaussian(filter='1/(1 - c/q)'))).variance\n"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0
