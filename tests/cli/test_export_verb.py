from pathlib import Path

from fitted import fit_at

import symwiener as sw


def test_a_saved_fit_is_exported(cli):
    fit = fit_at(sw.Wiener("K/(s + 1)", "x", var_v=0, var_e=1), {"K": 2})
    fit.save("fit.json")
    assert cli("export fit.json --dt 1/4").out == sw.export(fit, "c", dt=0.25)
    assert cli("export fit.json --dt 2 --output plant.m").status == 0
    assert Path("plant.m").read_text() == sw.export(fit, "matlab", dt=2)
    for options, cause in (("", "--dt"), ("--dt 1 --output fit.json", "also an input")):
        refused = cli(f"export fit.json {options}")
        assert refused.status == 2 and cause in refused.err
