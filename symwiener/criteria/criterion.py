"""What a criterion is, and what it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.numeric.solver import Evaluation
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.problem import Problem
from symwiener.system.simulation import count

MAX_LAGS = 1000
MAX_SIMULATIONS = 10_000


@dataclass(frozen=True)
class Options:
    """What the indirect methods need besides the data."""

    input: Law | None = None
    lags: int | None = None
    simulations: int | None = None
    rng: Any = 0
    is_bounded: bool = False  # so that a gap may stay open however few the statistics

    @classmethod
    def of(cls, input: Any, lags: Any, simulations: Any, rng: Any) -> "Options":
        """Checked options. An input that is an array is no law, and the data hold it already."""
        return cls(
            input.as_input() if isinstance(input, Law) else None,
            None if lags is None else count(lags, "lags", MAX_LAGS),
            None if simulations is None else count(simulations, "simulations", MAX_SIMULATIONS),
            rng,
        )


class Test(NamedTuple):
    """A chi-square test of the model."""

    name: str
    statistic: float
    freedom: int


class Objective(Protocol):
    size: int  # it moves point[:size]: θ alone, or θ and the initial states

    def __call__(self, point: Array) -> Evaluation | None: ...


class Criterion(Objective, Protocol):
    def score(self, point: Array, unit: float) -> Array | None:
        """The score alone. `unit` is that of the evaluation nearby."""

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        """The bread and meat if the model is true."""

    def measured_meat(self, point: Array, evaluation: Evaluation, *, is_wrong: bool) -> Array:
        """The meat for coloured noise, or for a model that `is_wrong` in more than that."""

    def visible(self, point: Array) -> Array | None:
        """The information in the data alone, if the evaluation's may show more than is there."""

    def tests(self, point: Array, evaluation: Evaluation) -> Sequence[Test]: ...


class Terms(NamedTuple):
    """A criterion on one block, as functions of m. The chain rule does the rest."""

    cost: float | None
    scores: Array  # a jet
    pairs: Sequence[tuple[Array, Array]]  # jets whose products add up to the information
    unit: float = 1.0
    on_states: Array | None = None  # more information about m, for the initial states alone


class Rule(Protocol):
    """A criterion for one block of samples."""

    system: System

    def __call__(self, theta: Array, block: Block) -> Terms: ...

    def expected(self, theta: Array, block: Block) -> Spread:
        """The bread and meat if y follows the model at θ."""

    def visible(self, theta: Array, block: Block) -> Array:
        """An information that is singular along exactly the moves that change no score."""
        return block.gram(self.system.static, self(theta, block).pairs)


class Plan(NamedTuple):
    """An experiment that has not been run: n samples from a law, or a given input."""

    n: int
    law: Law | None  # with numbers for all its symbols
    problem: Problem | None  # for a given input: from rest, with y = 0
    blocks: Callable[[], Sequence[Block]]  # where m falls at the truth; the weights add up to n
    known: Sequence[int] = ()  # parameters whose rows of the bread and meat will not be read
