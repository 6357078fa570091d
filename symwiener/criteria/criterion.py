"""What a criterion is, and what it is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from symwiener.model.input_laws import InputLaw, as_law, each
from symwiener.numeric.arrays import Array
from symwiener.numeric.residual_tests import ChiSquare
from symwiener.numeric.sandwich import Spread
from symwiener.numeric.solver import Evaluation
from symwiener.system.block import Block, Pairs
from symwiener.system.compiled import System
from symwiener.system.dynamics.discrete import DiscretePath
from symwiener.system.problem import Problem
from symwiener.system.simulation import count

MAX_LAGS = 1000
MAX_SIMULATIONS = 10_000


@dataclass(frozen=True)
class Options:
    """What the indirect methods need besides the data."""

    input: InputLaw | None = None
    lags: int | None = None
    simulations: int | None = None
    rng: Any = 0
    weight: str | Array = "model"
    auxiliary: tuple[DiscretePath, Array] | None = (
        None  # a rational G_lin, and its fitted parameters
    )

    @classmethod
    def of(cls, input: Any, lags: Any, simulations: Any, rng: Any) -> "Options":
        """Checked options. An input that is an array is no law, and the data hold it already."""
        for one in each(law) if (law := as_law(input)) else ():
            one.require_specified()
        return cls(
            law,
            None if lags is None else count(lags, "lags", MAX_LAGS),
            None if simulations is None else count(simulations, "simulations", MAX_SIMULATIONS),
            rng,
        )


Test = tuple[str, ChiSquare]  # of the model, by name


class Criterion(Protocol):
    """A cost, or an estimating function, on one record."""

    size: int  # it moves point[:size]: θ alone, or θ and the initial states

    def __call__(self, point: Array) -> Evaluation | None: ...

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        """The bread and meat if the model is true."""

    def scores(self, point: Array, evaluation: Evaluation) -> Iterator[Array]:
        """Each sample's, in time order, a block at a time."""

    def loadings(self, point: Array, evaluation: Evaluation) -> Iterator[tuple[Array, Array]]:
        """By block: the part of the scores that is linear in ε/√C, as its factor and ε/√C."""

    def visible(self, point: Array) -> Array | None:
        """The information in the data alone, if the evaluation's may show more than is there."""

    def tests(self, point: Array) -> Sequence[Test]: ...


class Terms(NamedTuple):
    """A criterion on one block, as functions of m. The chain rule does the rest."""

    cost: float | None
    scores: Array  # a jet
    pairs: Pairs  # of the information
    unit: float = 1.0


class Rule(Protocol):
    """A criterion for one block of samples."""

    system: System
    has_cost: bool = True  # or else it is an estimating function
    is_efficient: bool = False  # so that its information is the covariance of its scores too

    def __call__(self, theta: Array, block: Block) -> Terms: ...

    def expected(self, theta: Array, block: Block) -> Spread:
        """The bread and meat if y follows the model at θ."""

    def loading(self, theta: Array, block: Block) -> Array:
        """The jet of the scores' regression on ε."""
        return self(theta, block).pairs[0][0]

    def curvature(self, theta: Array, block: Block, pairs: Pairs) -> Pairs:
        """An information that holds for a few samples, given the rule's own `pairs` for them."""
        return pairs

    def exact_information(self, theta: Array, block: Block) -> Pairs:
        """One with no quadrature error, whose null space holds every move that changes no score."""
        return self(theta, block).pairs


class Plan(NamedTuple):
    """An experiment that has not been run: n samples from a law, or a given input."""

    n: int
    law: InputLaw | None  # in q, with numbers for all its symbols
    problem: Problem | None  # for a given input: from rest, with y = 0
    blocks: Callable[[], Sequence[Block]]  # where m falls at the truth; the weights add up to n
    known: Sequence[int] = ()  # parameters whose rows of the bread and meat will not be read
    dt: float | None = None
