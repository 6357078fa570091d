"""A model and its record in the solver's coordinates, and the way back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from symwiener.criteria.criterion import Options
from symwiener.errors import SymwienerError
from symwiener.fitting.coordinates.basis import Basis
from symwiener.fitting.coordinates.centring import Centring
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.transform import Chain
from symwiener.fitting.coordinates.variances import Variances, in_variances
from symwiener.model.input_laws import each, for_model, together
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system.compiled import System, parameter_values
from symwiener.system.record import Record


@dataclass(frozen=True)
class Coordinates:
    record: Record
    space: Space
    chain: Chain  # from the solver's coordinates to those of `variances`
    variances: Variances  # and from there to the user's
    given: Mapping[int, float]  # the user's starting values by position, before any basis

    @classmethod
    def of(
        cls,
        system: System,
        record: Record,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        start: Mapping[str, float] | None = None,
    ) -> "Coordinates":
        variances = in_variances(system)
        space, chain = Space.of(variances, bounds), Chain()
        if centring := Centring.of(space, record):
            record, chain = record.centred(centring.levels), Chain((centring,))
        plain = cls(record, space, chain, variances, {})
        return plain if start is None else replace(plain, given=plain._given(system, start))

    def in_basis(self, basis: Basis) -> "Coordinates":
        space = replace(self.space, system=basis.system)
        return replace(self, space=space, chain=Chain((basis, *self.chain.links)))

    def forward(self, point: Array) -> Array:
        """The user's θ."""
        return self.variances.forward(self.chain.forward(point[: self.space.system.size]))

    def reported(self, point: Array, space: Space, ignored: list[int]) -> tuple[Array, list[str]]:
        """The same with zero for a variance on its floor in `space`, and the names on a bound."""
        if space.bounds is None or space.limits is None:
            return self.forward(point), []
        phi = point[: space.system.size].copy()
        on_floor = phi <= space.bounds[0]
        bounded = np.flatnonzero(on_floor | (phi >= space.bounds[1]))
        zeroed = [index for index in space.system.variances if on_floor[index]] + ignored
        phi[zeroed] = space.limits[0][zeroed]
        return self.forward(phi), [space.system.names[k] for k in bounded if k not in ignored]

    def options(self, options: Options) -> Options:
        """With the input's law measured from the same level as the record's."""
        if (law := options.input) is None or not self.record.rest.any():
            return options
        model = self.space.system.model
        pairs = zip(each(for_model(law, model)), self.record.rest.tolist(), strict=True)
        laws = [type(one)(one.var, one.mean + rest, one.filter) for one, rest in pairs]
        return replace(options, input=together(model, laws))

    @at_trial_points
    def _given(self, system: System, start: Mapping[str, float]) -> dict[int, float]:
        values = parameter_values(system.names, start, complete=False)
        theta = np.array([values.get(name, 0.5) for name in system.names])
        if len(values) == system.size:
            system.theta(values)
        given = [index for index, name in enumerate(system.names) if name in values]
        phi = self.variances.inverse(theta)
        is_outside = (self.space.clip(phi) != phi) | (np.sign(phi) != np.sign(theta))
        for index in filter(is_outside.item, given):
            name = system.names[index]
            raise SymwienerError(
                f"The start {name}={theta[index]:g} is outside its bounds. Move it in."
            )
        # A starting offset means nothing without the dynamics that go with it.
        moved, is_whole = self.chain.inverse(phi), set(given) >= set(system.dynamic)
        return {index: moved[index] for index in given if is_whole or moved[index] == phi[index]}
