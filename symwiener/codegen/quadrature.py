"""The rule that exported code integrates with: Clenshaw-Curtis on 33 points, checked on 17.

Each language walks outwards from the centre in panels until the integrand has died away, and
halves those on which the two rules disagree. The rule includes the ends, so no step can hide there.
"""

from math import cos, fsum, pi

from symwiener.symbolic.rounding import MAX_CANCELLATION, ROUNDING

ORDER = 32
SETTINGS = {
    "WIDTH": 2.0,  # of the first panels, in standard deviations
    "REACH": 10.0,  # that they cover at least
    "TOLERANCE": 1e-13,  # on the error of the coarser rule, relative to the integral of |f|
    "NEGLIGIBLE": 1e-17,
    "NARROW": 1e-9,  # a panel that has closed in on a singularity
    "CANCELLATION": MAX_CANCELLATION,
    "ROUNDING": ROUNDING,
    "PANELS": 600,
    "TERMS": 10**6,
}


def _weight(k: int, n: int) -> float:
    """The weight of the nodes ±cos(kπ/n). Both count the centre, so its weight is halved."""
    terms = (
        (1 if 2 * j == n else 2) * cos(2 * j * k * pi / n) / (4 * j * j - 1)
        for j in range(1, n // 2 + 1)
    )
    return (1 - fsum(terms)) * (1 if k in (0, n // 2) else 2) / n


def filled(template: str) -> str:
    """A routine's source, with numbers for $NODES, $WEIGHTS, $CHECKS and the settings."""
    half = range(ORDER // 2 + 1)
    weights = [_weight(k, ORDER) for k in half]
    coarse = [0 if k % 2 else _weight(k // 2, ORDER // 2) for k in half]
    tables = {
        "NODES": [cos(k * pi / ORDER) for k in half],
        "WEIGHTS": weights,
        "CHECKS": [fine - rough for fine, rough in zip(weights, coarse, strict=True)],
    }
    numbers = {name: ", ".join(f"{x:.17f}" for x in table) for name, table in tables.items()}
    for name, value in (numbers | SETTINGS).items():
        template = template.replace(f"${name}", str(value))
    return template
