"""`identify` on the Coupled Electric Drives (Wigren and Schoukens, Uppsala report 2017-024).

python -m benchmarks.ced FOLDER, where FOLDER holds DATAUNIF.csv and DATAUNIF.MAT.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import symwiener as sw
from symwiener.files.table import read_table

TRAINING = 400  # samples of each experiment; the other 100 are the test
UNSCORED = 10  # at the start of a test part, which officially set the state


def rmse(predicted, measured) -> float:
    return float(np.sqrt(np.mean((predicted - measured)[UNSCORED:] ** 2)))


def run(path: Path) -> None:
    table = read_table(path)
    experiments = {f"z{number}": table.signals(f"u{number}", f"z{number}") for number in (11, 12)}
    start = time.process_time()
    fit = sw.identify(
        [one.u[:TRAINING] for one in experiments.values()],
        [one.y[:TRAINING] for one in experiments.values()],
        workers=1,
    )
    print(f"\n{path.name}: {time.process_time() - start:.1f} s of one core\n\n{fit.model!r}\n")
    print("| Test RMSE | Through the whole input | From ten outputs |\n|---|---:|---:|")
    for name, one in experiments.items():
        u, y = one.u[TRAINING:], one.y[TRAINING:]
        whole, official = fit.predict(one.u)[TRAINING:], fit.predict(u, y[:UNSCORED])
        print(f"| {name} | {rmse(whole, y):.4f} | {rmse(official, y):.4f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name in ("DATAUNIF.csv", "DATAUNIF.MAT"):
        run(folder / name)


if __name__ == "__main__":
    main()
