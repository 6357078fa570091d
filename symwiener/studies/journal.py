"""The runs of a study so far, kept as versioned JSON so that it can resume."""

import json
import math
import operator
import time
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.atomic import write_text
from symwiener.fitting.storage import json_ready
from symwiener.numeric.arrays import Array

FORMAT = "symwiener-study"
VERSION = 1
MAX_ESTIMATES = 10**7
MAX_BYTES = 50 * MAX_ESTIMATES
INTERVAL = 1.0  # the least time between saves, in seconds
PATIENCE = 50  # a large file waits this many times as long as it took to write
_COLUMNS = ("estimates", "covered")


class Journal:
    """Results of shape (runs, methods, 2, parameters). With no `path` they stay in memory."""

    def __init__(self, path: Any, settings: dict[str, Any], shape: tuple[int, ...]) -> None:
        if not isinstance(path, str | PathLike | None):
            raise SymwienerError(f"output must be the name of a file, not {path!r}.")
        if path is not None and math.prod(shape) // len(_COLUMNS) > MAX_ESTIMATES:
            raise SymwienerError(
                f"A saved study has a limit of {MAX_ESTIMATES:,} estimates "
                "(runs × methods × parameters). Use fewer runs."
            )
        self.path = None if path is None else Path(path)
        self.settings, self.results, self.done = settings, np.empty(shape), 0
        self._was_finished = False

    @property
    def by_method(self) -> Array:
        """(methods, 2, runs done, parameters)"""
        return np.moveaxis(self.results[: self.done], 0, 2)

    def resume(self, *, any_seed: bool) -> None:
        """Take up the runs in the file, if there is one. It must hold this very study."""
        try:
            if self.path is not None and self.path.exists():
                self._take(_read(self.path), any_seed)
        except OSError as error:
            raise SymwienerError(f"Cannot read {self.path}: {error.strerror}.") from None
        except SymwienerError as error:
            raise self._refusal(str(error)) from None
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            raise self._refusal("it is not a saved study, or it is damaged") from None

    def record(self, results: Iterable[Array]) -> None:
        """Add runs, saving first, now and then, and on any interruption."""
        try:
            due = self._checkpoint()
            for result in results:
                self.results[self.done] = result
                self.done += 1
                if time.monotonic() > due:
                    due = self._checkpoint()
        except BaseException:
            self.save({})
            raise

    def save(self, summary: Mapping[str, Any]) -> None:
        if self.path is None or self._was_finished:
            return
        runs = {
            method: dict(zip(_COLUMNS, columns, strict=True))
            for method, columns in zip(self.settings["methods"], self.by_method, strict=True)
        }
        head = {"format": FORMAT, "version": VERSION, "settings": self.settings, "done": self.done}
        write_text(self.path, json.dumps(json_ready({**head, **summary, "results": runs})) + "\n")

    def _checkpoint(self) -> float:
        """Save, and say when to save next."""
        start = time.monotonic()
        self.save({})
        return start + max(INTERVAL, PATIENCE * (time.monotonic() - start))

    def _take(self, saved: Any, any_seed: bool) -> None:
        if saved["format"] != FORMAT:
            raise ValueError
        if saved["version"] != VERSION:
            raise SymwienerError(
                f"it has format version {saved['version']!r:.20}, and this release reads {VERSION}"
            )
        if any_seed:
            self.settings["seed"] = str(abs(int(saved["settings"]["seed"])))
        untimed = {"dt": None, "t": None}
        theirs = {"likelihood": "marginal"} | untimed | saved["settings"]
        other = [key for key, ours in (untimed | self.settings).items() if theirs[key] != ours]
        if other == ["likelihood"]:
            raise SymwienerError(
                "its runs of 'ml' took each sample alone, and 'ml' now uses the noise's memory"
            )
        if other:
            raise SymwienerError(f"it holds a study that differs in {', '.join(other)}")
        if operator.index(saved["done"]) < 0:
            raise ValueError
        if saved["done"] > len(self.results):
            raise SymwienerError(f"it holds {saved['done']} runs, more than this study has")
        self.done, self._was_finished = saved["done"], saved.get("runs") == len(self.results)
        for method, columns in zip(self.settings["methods"], self.by_method, strict=True):
            found = [saved["results"][method][name] for name in _COLUMNS]
            columns[:] = np.array(found, dtype=float).reshape(columns.shape)

    def _refusal(self, reason: str) -> SymwienerError:
        return SymwienerError(
            f"Cannot resume from {self.path}: {reason}. It is left as it was; name another file."
        )


def _read(path: Path) -> Any:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise SymwienerError(f"it is not a plain file within the limit of {MAX_BYTES:,} bytes")
    return json.loads(path.read_bytes())
