"""The Fisher information of one output given m."""

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.likelihood import outputs
from symwiener.numeric.likelihood.channel import LOG_STD_V, Channel, M


def information(channel: Channel, m: Array) -> Array:
    """E[score score′] in the channel's wanted coordinates, as (wanted, wanted, m)."""
    _require_regular(channel, m)
    return outputs.score_products(channel, m)


def _require_regular(channel: Channel, m: Array) -> None:
    """Refuse a model in which the parameters move a step or a pole of the density."""
    if channel.e.std > 0 and not channel.e.unit.is_bounded:
        return
    if not (channel.atoms or channel.v.unit.is_bounded):
        if set(channel.wanted) <= {M, LOG_STD_V}:
            return
        lo, hi = outputs.v_points(channel)[[0, -1]]
        if channel.curve.is_invertible(m.min() + lo, m.max() + hi):
            return
    raise SymwienerError(
        "The Fisher information is infinite: e is bounded or absent, so the parameters move a "
        "sharp edge of the output's density, and the Cramér-Rao bound does not apply. "
        "Use method='qef' or 'pem', or give e a Gaussian or Laplace law."
    )
