"""What every benchmark shares: a stopwatch, a row of results and a table."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One case, in seconds. `target` is the least ratio of their time to ours that we aim for."""

    case: str
    ours: float
    alternative: str
    theirs: float
    target: float = 2

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def best_of(
    call: Callable[[], object],
    setup: Callable[[], object] | None = None,
    seconds: float = 0.5,
    clock: Callable[[], float] = time.process_time,
) -> float:
    """The least time of one call, repeated for about `seconds`. `setup` is not timed."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    # A first call may pay for imports and compilation, so only a very slow one stands alone.
    while (len(times) < 2 and sum(times) < 3) or time.perf_counter() < deadline:
        if setup:
            setup()
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1e3 * seconds:.3g} ms"


def report(rows: Iterable[Row]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| Case | symwiener | Alternative | Its time | Ratio | Target |")
    print("|---|---:|---|---:|---:|---:|")
    for row in rows:
        verdict = "" if row.ratio >= row.target else " (missed)"
        print(
            f"| {row.case} | {duration(row.ours)} | {row.alternative} | {duration(row.theirs)} "
            f"| {row.ratio:,.{2 if row.ratio < 1 else 1}f} | {round(row.target, 2):g}{verdict} |",
            flush=True,
        )
