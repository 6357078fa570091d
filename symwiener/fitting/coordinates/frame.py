"""A model and its record in the solver's coordinates, and the way back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from symwiener.criteria.criterion import Options
from symwiener.fitting.coordinates.basis import Basis
from symwiener.fitting.coordinates.centring import Centring
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.transform import Chain
from symwiener.fitting.coordinates.variances import Variances, in_variances
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.record import Record


@dataclass(frozen=True)
class Coordinates:
    record: Record
    space: Space
    chain: Chain  # from the solver's coordinates to those of `variances`
    variances: Variances  # and from there to the user's

    @classmethod
    def of(
        cls, system: System, record: Record, bounds: Mapping[str, tuple[float, float]]
    ) -> "Coordinates":
        variances = in_variances(system)
        space = Space.of(variances, bounds)
        if centring := Centring.of(space, record):
            return cls(record.centred(centring.level), space, Chain((centring,)), variances)
        return cls(record, space, Chain(), variances)

    def in_basis(self, basis: Basis) -> "Coordinates":
        space = replace(self.space, system=basis.system)
        return replace(self, space=space, chain=Chain((basis, *self.chain.links)))

    def forward(self, point: Array) -> Array:
        """The user's θ."""
        return self.variances.forward(self.chain.forward(point[: self.space.system.size]))

    def inverse(self, theta: Array) -> Array:
        return self.chain.inverse(self.variances.inverse(theta))

    def options(self, options: Options) -> Options:
        """With the input's law measured from the same level as the record's."""
        if (law := options.input) is None or not self.record.rest:
            return options
        return replace(options, input=type(law)(law.var, law.mean + self.record.rest, law.filter))
