"""Time and peak memory of an `ml` fit as the record grows, each in a process of its own."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import symwiener as sw

CASES = {
    "the 2015 example": (sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1), {"theta": 0.5}),
    "one pole, noise unknown": (
        sw.Wiener("b/(q - a)", "x + x**3/5"),
        {"a": 0.8, "b": 0.6, "sigma_v": 0.3, "sigma_e": 0.2},
    ),
}


def measure(case: str, n: int) -> tuple[float, float]:
    model, truth = CASES[case]
    law = sw.Gaussian(var=1 / 3)
    sw.fit(model, *sw.simulate(model, truth, input=law, n=1000, rng=0))
    u, y = sw.simulate(model, truth, input=law, n=n, rng=0)
    start = time.process_time()
    fit = sw.fit(model, u, y)
    seconds = time.process_time() - start
    assert all(abs(fit.params[name] - truth[name]) < 5 * fit.stderr[name] for name in truth)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main() -> None:
    print("| Case | 10⁶ samples | 10⁷ samples | Ratio | Peak memory at 10⁷ |")
    print("|---|---:|---:|---:|---:|")
    for case in CASES:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            (short, _), (long, peak) = pool.map(measure, [case] * 2, [10**6, 10**7])
        print(f"| {case} | {short:.1f} s | {long:.1f} s | {long / short:.1f} | {peak:.2f} GB |")


if __name__ == "__main__":
    main()
