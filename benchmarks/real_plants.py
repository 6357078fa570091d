"""`identify` on six measured plants, beside the peers whose results come with the data.

    python -m benchmarks.real_plants FOLDER [--inner] [NAME ...]

It fits the first rows, and predicts the rest given everything before them. With --inner it never
reads the rest: the last quarter of the rows to fit stands for them.

The exchanger, the robot arm and the evaporator are from DaISy (De Moor, KU Leuven), the generator
from sysidentpy-data, the heaters from APMonitor and the battery from PyBOP.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np

import symwiener as sw

# The rows to fit, and the test RMSE of linear output error and, one step ahead, of ARX.
PLANTS = {
    "exchanger": (3000, 0.352, 0.260),
    "robot_arm": (512, 0.0112, 0.000116),
    "evaporator": (3000, 0.628, 0.208),
    "generator": (500, 433, 240),
    "heaters": (450, 1.07, 0.0800),
    "battery": (790, 0.0294, 0.00091),
}


def score(path: Path, *, inner: bool) -> tuple[float, float, float, sw.Fit]:
    """The RMSE of the simulation and of the one-step forecast, and the seconds of the search."""
    table, cut = np.genfromtxt(path, delimiter=",", names=True), PLANTS[path.stem][0]
    if inner:
        table, cut = table[:cut], cut * 3 // 4
    *inputs, output = (name for name in table.dtype.names if name != "time")
    u, y = {name: table[name] for name in inputs}, table[output]
    t = table["time"] if "time" in table.dtype.names else None
    began, first = time.process_time(), {name: one[:cut] for name, one in u.items()}
    fit = sw.identify(first, y[:cut], t=None if t is None else t[:cut], workers=1)
    seconds = time.process_time() - began
    predictions = fit.predict(u, y[:cut], t=t), fit.predict(u, y=y, t=t)
    return *(float(np.sqrt(np.mean((one - y)[cut:] ** 2))) for one in predictions), seconds, fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(PLANTS))
    parser.add_argument("--inner", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore", sw.FitWarning)
    ratios = []
    for name in options.names:
        *errors, seconds, fit = score(options.folder / f"{name}.csv", inner=options.inner)
        ratios.append(np.divide(errors, PLANTS[name][1:]))
        print(
            f"{name}: simulation {errors[0]:.3g} ({ratios[-1][0]:.2f} of linear), one step "
            f"{errors[1]:.3g} ({ratios[-1][1]:.2f} of ARX), {seconds:.1f} s\n  {fit.model!r}",
            flush=True,
        )
    simulation, one_step = np.exp(np.log(ratios).mean(0))
    print(f"Geometric means: {simulation:.2f} of linear, and {one_step:.2f} of ARX.")


if __name__ == "__main__":
    main()
