"""How large a model may be. Each limit is checked before the work that it guards."""

from dataclasses import dataclass

from symwiener.errors import SymwienerError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    advice: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise self.error()

    def error(self) -> SymwienerError:
        return SymwienerError(f"past the limit of {self.most:,} {self.unit}; {self.advice}")


LENGTH = Limit(30_000, "characters in an expression", "write it more briefly")
NESTING = Limit(30, "levels of nesting", "use fewer brackets and nested functions")
LAYERS = Limit(5, "functions inside one another", "use a simpler one")
CALLS = Limit(200, "calls, comparisons and bracketed sums in an expression", "use a simpler one")
DIGITS = Limit(300, "digits in a number", "rescale the model")
EXPONENT = Limit(1000, "for an exponent", "use a smaller power")
DEGREE = Limit(30, "for the degree of a sensor", "use a lower degree")
TERMS = Limit(20_000, "terms when multiplied out", "give a group of parameters one name")
HYPERBOLIC = Limit(1000, "complex terms inside sinh, cosh or tanh", "use a simpler argument")
TAPS = Limit(512, "taps, delays included", "describe a long response with poles")
EXPANSION = Limit(20_000, "steps to multiply out a filter", "write it as one ratio of polynomials")
POLES = Limit(40, "poles", "use a lower order")
CONTINUOUS_POLES = Limit(12, "poles in s for one input", "use a lower order")
INPUTS = Limit(32, "inputs", "leave some out")
PARAMETERS = Limit(256, "parameters", "fix some of them")
