"""Arithmetic on names, which records each distinct step once and takes as few as it can."""

from collections import Counter
from collections.abc import Iterable
from functools import partial, reduce

Powers = dict[str, int]  # a product, as the power of each name


def negated(name: str) -> str:
    return name[1:] if name[0] == "-" else f"-{name}"


def unsigned(name: str) -> str:
    return name.removeprefix("-")


class Steps:
    """Steps in order, as {(operation, *operands): name}. No name in it comes from the user.

    An operand is an input (a0, …), a step (t0, …), or the `repr` of a float or a bool. The other
    methods take and give names that may have a minus sign, so a - b and b - a are one step.
    """

    def __init__(self, varying: Iterable[str]) -> None:
        self.steps: dict[tuple[str, ...], str] = {}
        self.varying = set(varying)  # usually arrays, so scalars are combined before they meet one

    def step(self, operation: str, *operands: str) -> str:
        name = self.steps.setdefault((operation, *operands), f"t{len(self.steps)}")
        if not self.varying.isdisjoint(operands):
            self.varying.add(name)
        return name

    def operand(self, name: str) -> str:
        """The name with its sign applied."""
        return self.step("-", "0.0", name[1:]) if name.startswith(("-a", "-t")) else name

    def ordered(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda n: ((n := unsigned(n)) in self.varying, len(n), n))

    def plus(self, *terms: str) -> str:
        return reduce(self._add, self.ordered(t for t in terms if unsigned(t) != "0.0") or ["0.0"])

    def _add(self, a: str, b: str) -> str:
        if a[0] == b[0] == "-":
            return negated(self.step("+", a[1:], b[1:]))
        if a[0] == "-":
            a, b = b, a
        if b[0] != "-":
            return self.step("+", a, b)
        opposite = self.steps.get(("-", b[1:], a))
        return negated(opposite) if opposite else self.step("-", a, b[1:])

    def times(self, *factors: str) -> str:
        sizes = self.ordered(size for size in map(unsigned, factors) if size != "1.0")
        product = reduce(partial(self.step, "*"), sizes or ["1.0"])
        return negated(product) if sum(f[0] == "-" for f in factors) % 2 else product

    def over(self, a: str, b: str) -> str:
        ratio = self.step("/", unsigned(a), unsigned(b))
        return negated(ratio) if (a[0] == "-") != (b[0] == "-") else ratio

    def power(self, base: str, exponent: int) -> str:
        if exponent == 1:
            return base
        half = self.power(base, exponent // 2)
        return self.times(self.times(half, half), *[base] * (exponent % 2))

    def product(self, powers: Powers) -> str:
        return self.times(*(self.power(*item) for item in powers.items()))

    def polynomial(self, terms: list[Powers]) -> str:
        """A sum of products, by Horner's rule in whichever varying name most of them share."""
        split = []
        for term in terms:
            weight = self.product(
                {k: n for k, n in term.items() if unsigned(k) not in self.varying}
            )
            powers: Counter[str] = Counter()
            for name, n in term.items():
                if (size := unsigned(name)) in self.varying:
                    powers[size] += n
                    weight = negated(weight) if name != size and n % 2 else weight
            split.append((weight, powers))
        return self._horner(split)

    def _horner(self, terms: list[tuple[str, Counter[str]]]) -> str:
        parts = []
        while shared := Counter(name for _, powers in terms for name in powers).most_common(1):
            name, count = shared[0]
            if count == 1:
                break
            inner = [(weight, powers) for weight, powers in terms if name in powers]
            terms = [(weight, powers) for weight, powers in terms if name not in powers]
            common = reduce(Counter.__and__, (powers for _, powers in inner))
            rest = self._horner([(weight, powers - common) for weight, powers in inner])
            parts.append(self.times(rest, self.product(common)))
        by_weight: dict[str, list[str]] = {}
        for weight, powers in terms:
            if powers:
                sign = "-1.0" if weight[0] == "-" else "1.0"
                by_weight.setdefault(unsigned(weight), []).append(
                    self.times(sign, self.product(powers))
                )
            else:
                parts.append(weight)
        weighted = (self.times(weight, self.plus(*names)) for weight, names in by_weight.items())
        return self.plus(*parts, *weighted)
