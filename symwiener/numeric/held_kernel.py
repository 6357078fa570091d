"""The loop over time stamps behind `HeldResponse`. A state is w, w′, …, and then the held u."""

from symwiener.numeric.arrays import EPSILON, Array, Indices
from symwiener.numeric.compiler import entry_point, inlined


@inlined
def _taylor(a: Array, radius: float, h: float, x: Array, term: Array) -> None:
    """Add (exp(F h) − I)·term to x, where F is the companion matrix. `term` is used up."""
    n, left, spare = len(a), 1.0, 1
    while spare <= n and a[spare - 1] == 0:  # each integrator takes one more term
        spare += 1
    for k in range(1, 40):
        top, share = term[n], h / k
        for j in range(n):
            top -= a[j] * term[j]
        term[n] = top
        for j in range(n):
            term[j] = share * term[j + 1]
            x[j] += term[j]
        term[n] = 0.0
        if k >= spare:
            left *= radius * share
            if left < EPSILON:
                break


@inlined
def _climb(a: Array, radius: float, base: float, ladder: Array, term: Array) -> None:
    """Each level holds (exp(F·base·2ˡ) − I)ᵀ: with the I, a slow pole would lose its digits."""
    size = len(term)
    for column in range(size):
        for j in range(size):
            ladder[0, column, j] = 0.0
            term[j] = 1.0 if j == column else 0.0
        _taylor(a, radius, base, ladder[0, column], term)
    for level in range(1, len(ladder)):
        for i in range(size):
            for j in range(size):
                total = 2 * ladder[level - 1, i, j]
                for k in range(size):
                    total += ladder[level - 1, i, k] * ladder[level - 1, k, j]
                ladder[level, i, j] = total


@inlined
def _step(
    a: Array, radius: float, base: float, ladder: Array, h: float, x: Array, before: Array
) -> None:
    count, level = int(min(h / base, 2.0 ** len(ladder) - 1, 4e18)), 0
    rest = min(h - count * base, base)
    while count:
        if count & 1:
            for j in range(len(x)):
                before[j] = x[j]
            for j in range(len(a)):
                change = 0.0
                for k in range(len(x)):
                    change += ladder[level, k, j] * before[k]
                x[j] += change
        count, level = count >> 1, level + 1
    if rest > 0:
        for j in range(len(x)):
            before[j] = x[j]
        _taylor(a, radius, rest, x, before)


@entry_point
def respond(
    a: Array,
    radius: float,
    base: float,
    ladder: Array,
    work: Array,
    inputs: Array,
    times: Array,
    delay: float,
    states: Array,
    places: Indices,
    result: Array,
) -> None:
    """The state stays on a stamp, and a copy of it goes on to the delayed time between two."""
    n, first, stamp, later, spare = len(a), places[0], places[1], work[0], work[1]
    if not first:
        _climb(a, radius, base, ladder, spare)
    for signal in range(len(inputs)):
        x, stamp = states[signal], places[1]
        for k in range(first, first + result.shape[2]):
            when, rounding = times[k] - delay, 8 * EPSILON * times[k]
            while stamp < k and times[stamp + 1] <= when + rounding:
                x[n] = inputs[signal, stamp]
                _step(a, radius, base, ladder, times[stamp + 1] - times[stamp], x, spare)
                stamp += 1
            x[n] = inputs[signal, stamp] if times[0] <= when + rounding else 0.0
            for j in range(n + 1):
                later[j] = x[j]
            if when - times[stamp] > rounding:
                _step(a, radius, base, ladder, when - times[stamp], later, spare)
            for j in range(n + 1):
                result[signal, j, k - first] = later[j]
    places[0], places[1] = first + result.shape[2], stamp
