"""The true Fisher information of an experiment, whose inverse is the Cramér-Rao bound."""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import slices
from symwiener.numeric.interpolation import interpolate
from symwiener.numeric.sandwich import unit_scale, with_exact_null_space
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.density import density
from symwiener.system.moments import moments_of

_QUADRATURE_ERROR = 1e-5  # relative information that could be all quadrature error
_INTERPOLATED = 1e-4  # the error allowed in one sample's information, relative to a typical one
_DWARFED = 1e6  # v beside e at the output. The information on e's size falls as the fourth power
_ROWS = 128  # of a table, times the blocks in it, which bounds the memory
_FINEST = 1e9  # m beside the width of a peak


def fisher_information(
    system: System, theta: Array, blocks: Sequence[Block], known: Collection[int] = ()
) -> Array:
    """Summed over the blocks, with zeros for the parameters that are `known`.

    The part of ∂m/∂θ that is linear in m has a score of its own. A gain that the sensor shares
    is then a constant sum of scores, which interpolation in m leaves exactly unidentifiable.
    """
    law, weights = density(system.model), [one.weight + np.zeros(len(one.m)) for one in blocks]
    guide, blur = law.outline(theta)
    centre, trend = _trend(blocks, weights)

    def with_gain(m: Array) -> Array:
        table = _resolved_information(system, theta, m, known)
        table = np.concatenate((table, table[:1] * (m - centre)), 0)
        return np.concatenate((table, table[:, :1] * (m - centre)), 1)

    direct = np.column_stack((np.eye(len(trend))[:, list(system.static)], trend))
    middle = np.quantile(
        blocks[0].m, [0.1, 0.3, 0.5, 0.7, 0.9], weights=weights[0], method="inverted_cdf"
    )
    typical = np.sqrt(np.abs(with_gain(middle).diagonal()).mean(0))
    information = np.zeros((len(trend), len(trend)))
    tables = _tables(with_gain, blocks, guide, blur, typical)
    for block, weight, table in zip(blocks, weights, tables, strict=True):
        information += direct @ table[1:, 1:].dot(weight) @ direct.T
        dm, on_m = block.dm - trend[:, None] * (block.m - centre), table[0] * weight
        cross = dm @ on_m[1:].T @ direct.T
        information += (dm * on_m[0]) @ dm.T + cross + cross.T
    # A series may dip below an information that is mere rounding.
    np.fill_diagonal(information, np.maximum(information.diagonal(), 0))

    free = np.ix_(*2 * [[index for index in range(len(trend)) if index not in known]])
    result = np.zeros_like(information)
    result[free] = information[free]
    if _may_be_singular(result[free]):
        lesser = sum(in_two_moments(system, theta, block)[free] for block in blocks)
        result[free] = with_exact_null_space(result[free], np.asarray(lesser))
    return result


def _tables(
    exact: Callable[[Array], Array],
    blocks: Sequence[Block],
    guide: Callable[[Array], Array],
    blur: float,
    typical: Array,
) -> Iterator[Array]:
    """Each block's information by sample. Several share the integrals that it is drawn through."""
    floor = np.outer(typical, typical).ravel()
    for part in slices(len(blocks), max(_ROWS // floor.size, 1)):
        signals = [block.m for block in blocks[part]]
        table = interpolate(
            lambda m: exact(m).reshape(-1, len(m)),
            np.concatenate(signals),
            blur,
            tolerance=_INTERPOLATED,
            floor=floor,
            guide=guide,
        ).reshape(len(typical), len(typical), -1)
        yield from np.split(table, np.cumsum([len(m) for m in signals[:-1]], dtype=int), 2)


def in_two_moments(system: System, theta: Array, block: Block) -> Array:
    """A lesser information, which needs no integral over y."""
    pairs = moments_of(system).information(theta, block.m)
    return block.gram(system.static, [(left * block.weight, right) for left, right in pairs])


def _resolved_information(system: System, theta: Array, m: Array, known: Collection[int]) -> Array:
    """Where v dwarfs e, the score of e's size is mere rounding, and its information is nil."""
    law, model = density(system.model), system.model
    (guide, blur), (var_v, var_e) = (
        law.outline(theta),
        system.compile(model.v.var, model.e.var)(0.0, *theta),
    )
    # The least slope within reach of v, by steps too short to take a jump for one.
    places, step = m + blur * np.array([[-1], [0], [1]]), 1e-3 * blur + 1e-12 * np.abs(m) + 1e-300
    slope = np.abs(guide(places + step) - guide(places)).min(0) / step
    if not blur or not (is_dwarfed := slope * np.sqrt(var_v) > _DWARFED * np.sqrt(var_e)).any():
        return law.information(theta, m, known)
    if np.abs(m[is_dwarfed]).max() > _FINEST * blur:
        raise SymwienerError(
            f"The Fisher information is lost in rounding: m reaches {np.abs(m).max():.3g}, and v "
            "is under 1e-10 of that. Use a smaller input, or method='qef' or 'pem'."
        )
    of_v = system.indices_in(
        [model.v.var, *model.v.transfer.numerator, *model.v.transfer.denominator]
    )
    table = np.empty((*2 * [1 + len(system.static)], len(m)))
    for part, fixed in (~is_dwarfed, known), (is_dwarfed, {*known, *set(system.noise) - set(of_v)}):
        if part.any():
            table[..., part] = law.information(theta, m[part], fixed)
    return table


def _trend(blocks: Sequence[Block], weights: Sequence[Array]) -> tuple[float, Array]:
    """The mean of m, and the slope of ∂m/∂θ against m."""
    pairs = list(zip(blocks, weights, strict=True))
    total = sum(weight.sum() for weight in weights)
    centre = sum(block.m.dot(weight) for block, weight in pairs) / total
    level = np.add.reduce([block.dm.dot(weight) for block, weight in pairs]) / total
    rise, run = np.zeros(len(level)), 0.0
    for block, weight in pairs:
        pull = weight * (swing := block.m - centre)
        rise += (block.dm - level[:, None]).dot(pull)
        run += swing.dot(pull)
    return centre, rise / (run or 1.0)


def _may_be_singular(information: Array) -> bool:
    scale = unit_scale(information)
    scaled = scale[:, None] * information * scale
    return not np.isfinite(scaled).all() or np.linalg.eigvalsh(scaled)[0] < _QUADRATURE_ERROR
