"""The asymptotic law of a method's estimates, as `accuracy` returns it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symwiener.display import Report, Table
from symwiener.fitting.storage import json_ready
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array


@dataclass(frozen=True, repr=False, eq=False)
class Accuracy(Report):
    """The estimates are normal about `at` plus `bias`."""

    model: Wiener
    method: str
    n: int
    at: dict[str, float]
    cov: Array
    bias: dict[str, float]
    notes: tuple[str, ...] = ()

    @property
    def stderr(self) -> dict[str, float]:
        return dict(zip(self.at, np.sqrt(self.cov.diagonal()).tolist(), strict=True))

    def of_part(self, model: Wiener) -> "Accuracy":
        """These figures for a model that has only some of the parameters."""
        rows = [list(self.at).index(name) for name in model.parameters]
        at, bias = ({name: one[name] for name in model.parameters} for one in (self.at, self.bias))
        return replace(self, model=model, at=at, cov=self.cov[rows][:, rows], bias=bias)

    def tables(self) -> list[Table]:
        kind = "Cramér-Rao bound" if self.method == "ml" else "Asymptotic accuracy"
        return [
            Table(
                f"{kind} of {self.method} at N = {self.n}",
                ["parameter", "value", "std error", "bias"],
                [[name, self.at[name], self.stderr[name], self.bias[name]] for name in self.at],
                self.notes,
            )
        ]

    def to_dict(self) -> dict[str, Any]:
        fields = ("method", "n", "at", "stderr", "bias", "cov", "notes")
        return json_ready({name: getattr(self, name) for name in fields})
