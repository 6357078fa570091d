"""A progress bar on standard error, for jobs that turn out to be long."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

PATIENCE = 1.0  # seconds

Item = TypeVar("Item")


def track(items: Iterable[Item], total: int | None, description: str) -> Iterator[Item]:
    """Yield the items. A short job shows nothing, and never pays for importing Rich."""
    remaining, deadline, done = iter(items), time.monotonic() + PATIENCE, 0
    for item in remaining:
        yield item
        done += 1
        if time.monotonic() > deadline and done != total:
            break
    else:
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, force_jupyter=False)
    with Progress(console=console, transient=console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total, completed=done)
        for item in remaining:
            yield item
            bar.advance(task)
