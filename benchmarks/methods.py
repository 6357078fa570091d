"""Every method on the 2015 example: 1000 runs under each input, and the cost of one fit."""

import symwiener as sw
from benchmarks.papers import CUBIC, LAWS
from benchmarks.timing import best_of, duration
from symwiener.criteria.methods import METHODS

TRUTH = {"theta": 0.5}


def cost(method: str) -> float:
    records = [sw.simulate(CUBIC, TRUTH, input=LAWS[0], rng=seed) for seed in range(10)]

    def fit_all():
        for u, y in records:
            sw.fit(CUBIC, u, y, method=method, input=LAWS[0])

    return best_of(fit_all) / len(records)


def main() -> None:
    studies = [
        sw.monte_carlo(CUBIC, TRUTH, input=law, methods=list(METHODS), rng=0) for law in LAWS
    ]
    print("| Method | Predicted spread | Measured spread | Bias | Coverage, % | Failed | One fit |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for method in METHODS:
        gaussian, uniform = (
            [
                f"{outcome.predicted_std['theta']:.4f}",
                f"{outcome.std['theta']:.4f}",
                f"{outcome.mean['theta'] - 0.5:+.3f}",
                f"{100 * outcome.coverage['theta']:.1f}",
                str(outcome.failures),
            ]
            for outcome in (study[method] for study in studies)
        )
        cells = map(" / ".join, zip(gaussian, uniform, strict=True))
        print(f"| `{method}` | {' | '.join(cells)} | {duration(cost(method))} |")


if __name__ == "__main__":
    main()
