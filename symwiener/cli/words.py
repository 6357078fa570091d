"""Lists and names in an option's value, whose expressions have commas of their own."""

from collections.abc import Iterable
from itertools import accumulate

from symwiener.errors import SymwienerError


def items(text: str, mark: str = ",") -> list[str]:
    """The text, cut at each mark that stands outside brackets."""
    depths = accumulate((char in "([{") - (char in ")]}") for char in text)
    cuts = [at for at, depth in enumerate(depths) if text[at] == mark and depth <= 0]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def by_input(texts: Iterable[str] | None, option: str) -> str | dict[str, str] | None:
    """One value, or from NAME=VALUE pairs a dict. A name is a column's, so it may be any text."""
    if texts is None:
        return None
    texts = list(texts)
    if plain := [text for text in texts if len(items(text, "=")) == 1]:
        if len(set(texts)) > 1:
            raise SymwienerError(
                f"{option} is given more than once, so each must name its input, as in "
                f"{option} 'NAME={plain[0]}'"
            )
        return plain[0]
    found: dict[str, str] = {}
    for pair in (pair for text in texts for pair in _pairs(text)):
        *names, value = items(pair, "=")
        if not ((name := "=".join(names).strip()) and (value := value.strip())):
            raise SymwienerError(f"write {option} {pair!r} as NAME=VALUE")
        if found.setdefault(name, value) != value:
            raise SymwienerError(f"{option} gives {name} two values; keep one")
    return found


def _pairs(text: str) -> list[str]:
    """A comma ends a pair only after its value, since a name may hold one."""
    pairs: list[str] = []
    for item in items(text):
        if pairs and len(items(pairs[-1], "=")) == 1:
            pairs[-1] += f",{item}"
        else:
            pairs.append(item)
    return pairs
