"""The profile of a criterion: its least value with one parameter held, as a normal deviate.

One evaluation on each side shows whether the sandwich already has it right. If not, the profile is
followed outwards from the estimate, after Bates and Watts (1988).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from symwiener.fitting.coordinates.frame import Coordinates
from symwiener.fitting.intervals.sandwich import Sandwich
from symwiener.fitting.intervals.uncertainty import EDGE, Profile, Uncertainty, Z
from symwiener.fitting.solve import Optimum
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.sandwich import with_infinite
from symwiener.numeric.solver import Evaluation

FAR = NormalDist().inv_cdf(0.9995)
_QUADRATIC = 0.15  # error of the deviate at FAR, which is under a tenth at the 95% level
_STIFFNESS = 300.0  # of the spring that holds the parameter: it then yields by 1% of a step
_OPEN = 1e3  # times the estimate and its error, past which an interval has no end
_FINEST = 3e-4  # step, as a share of the distance from the estimate
_STEPS = 60
_HOPELESS = 1e3  # a rise in cost from which it is quicker to take a shorter step
_FLAT = 1 / 3  # of the slope up to the 95% level

Nodes = list[tuple[float, float]]  # values and deviates, outwards from the estimate


class Node(NamedTuple):
    distance: float  # from the estimate, in the user's units
    deviate: float
    point: Array
    held: float  # the parameter, with σ as σ²
    rise: float = 0.0  # in cost
    force: float = 0.0  # the slope of that against `held`


@dataclass(frozen=True)
class Profiler:
    """The uncertainty of an estimate, which is worked out when it is first asked for."""

    coordinates: Coordinates
    optimum: Optimum
    sandwich: Sandwich
    theta: Array  # as the user sees it
    ignored: Sequence[int] = ()  # by the criterion
    rivals: Sequence[tuple[Array, Array]] = ()  # other optima of θ, with their standard errors

    @cached_property
    def cov(self) -> Array:
        """That of the sandwich alone."""
        variances = self.coordinates.variances
        cov = variances.covariance(variances.inverse(self.theta), self.sandwich.cov)
        return with_infinite(cov, [index for group in self.sandwich.confounded for index in group])

    @cached_property
    @at_trial_points
    def uncertainty(self) -> Uncertainty:
        # A parameter with no effect where it stands may have one further off.
        shared = [index for group in self.sandwich.confounded if len(group) > 1 for index in group]
        profiles = {}
        for index, variance in enumerate(self.cov.diagonal().tolist()):
            if variance > 0 and index not in (*shared, *self.ignored):
                sides = [_Side(self, index, sign) for sign in (-1, 1)]
                nodes = [self._with_rivals(index, side.sign, side.nodes()) for side in sides]
                if any(nodes):
                    profiles[index] = _joined(self.theta[index], math.sqrt(variance), *nodes)
        return Uncertainty.of(self.theta, self.cov, profiles)

    def _with_rivals(self, index: int, sign: int, nodes: Nodes) -> Nodes:
        """The profile is the least over all valleys, and following it sees only one."""
        if not self.rivals:
            return nodes
        value, error = self.theta[index], math.sqrt(self.cov[index, index])
        sides = (nodes, []) if sign < 0 else ([], nodes)
        own = abs(_joined(value, error, *sides).at(sign * Z) - value)
        gaps = [(sign * (theta[index] - value), errors[index]) for theta, errors in self.rivals]
        reach = max((gap + min(Z * spread, gap) for gap, spread in gaps if gap > own), default=0)
        return [(value + sign * reach, Z)] if reach else nodes


def _joined(value: float, error: float, *sides: Nodes) -> Profile:
    below, above = (
        one or [(value + sign * FAR * error, FAR)] for sign, one in zip((-1, 1), sides, strict=True)
    )
    nodes = [*((one, -z) for one, z in reversed(below)), (value, 0.0), *above]
    return Profile(*np.transpose(nodes).tolist())


class _Side:
    """One parameter's profile, on one side of its estimate."""

    def __init__(self, profiler: Profiler, index: int, sign: int) -> None:
        self.index, self.sign, self.optimum = index, sign, profiler.optimum
        self.chain, self.value = profiler.coordinates.chain, profiler.theta.item(index)
        self.power = 1 + (index in profiler.coordinates.variances.squared)
        self.size, solution = len(profiler.theta), profiler.optimum.solution
        self.error, self.unit = (
            math.sqrt(profiler.cov[index, index]),
            profiler.sandwich.units[index],
        )
        tangent, self.is_seen = profiler.sandwich.tangents[index], self.error < math.inf
        if not self.is_seen:
            self.error, self.unit = abs(self.value) / 10 or 1.0, solution.evaluation.unit
            tangent = np.eye(self.size)[index]
        noise, record = profiler.optimum.space.system.noise, profiler.coordinates.record
        is_logarithmic = noise and solution.evaluation.unit == 1
        self.samples = record.length - record.missing if is_logarithmic else 0
        self.inverse = profiler.sandwich.inverse
        self.compliance = profiler.sandwich.cov.item(index, index) / self.unit
        self.tangent = solution.evaluation.move(tangent)
        self.origin = Node(0.0, 0.0, solution.point, self._held(solution.point))
        space, self.room, self.limit = profiler.optimum.space, math.inf, sign * math.inf
        if space.limits and space.bounds:
            ends = (
                one[sign > 0].item(index) ** (1 / self.power)
                for one in (space.bounds, space.limits)
            )
            bound, self.limit = ends
            self.room = max(sign * (bound - self.value), 0.0)

    def nodes(self) -> Nodes:
        """None if the sandwich has them."""
        if self.room <= 1e-6 * min(self.error, abs(self.value)):
            return [(self.limit, 0.0), (self.limit, EDGE)]
        reach = min(FAR * self.error, self.room)
        if self.is_seen and self._is_quadratic(reach):
            return (
                [] if reach < self.room else [(self.limit, reach / self.error), (self.limit, EDGE)]
            )
        nodes, end = self._followed()
        # A second valley further out belongs to the interval, and so does all that lies between.
        deviates = np.minimum.accumulate([node.deviate for node in reversed(nodes)])[::-1]
        if deviates[-1] > Z:
            moves = np.abs([node.held - self.origin.held for node in nodes])
            inner = np.interp(Z, deviates, moves)
            if (deviates[-1] - Z) * inner < _FLAT * Z * (moves[-1] - inner):
                # Along a flat ridge the estimate is the best of many chance optima, and the ratio
                # to it exceeds χ² (Davies 1977). The far level then serves for 95%.
                deviates *= Z / FAR
        values = [self._value(node.distance) for node in nodes]
        found = list(zip(values, deviates.tolist(), strict=True))[1:]
        return found if end is None else [*found, (self._value(end), EDGE)]

    def _is_quadratic(self, distance: float) -> bool:
        """From one evaluation on the tangent, less what a step back into the valley would gain."""
        criterion, origin, _, space, _ = self.optimum
        point = self._moved(
            origin.point, self.tangent * (self._target(distance) - self.origin.held)
        )
        if not space.holds(point) or (here := criterion(point)) is None:
            return False
        held, tangent = self._held(point), self.tangent[: self.size]
        slope = -here.score.dot(tangent)
        rise = (
            slope * (held - self.origin.held) / 2 if here.cost is None else here.cost - origin.cost
        )
        across = here.score.dot(self.inverse).dot(here.score) - slope**2 * self.compliance
        gain = abs(across) + here.unsettled - origin.evaluation.unsettled
        deviate = self._deviate(rise - gain / 2)
        expected = abs(held ** (1 / self.power) - self.value) / self.error
        return gain < rise and abs(deviate - expected) < _QUADRATIC * expected

    def _target(self, distance: float) -> float:
        return (self.value + self.sign * distance) ** self.power

    def _value(self, distance: float) -> float:
        return self.limit if distance >= self.room else self.value + self.sign * distance

    def _followed(self) -> tuple[list[Node], float | None]:
        """Nodes out to the far deviate, or else with the distance at which the range ends."""
        stride = min(self.error, self.room / 2)
        nodes, step, growth = [self.origin], stride, 3.0
        for _ in range(_STEPS):
            last = nodes[-1]
            aim, most = self._aim(last.deviate)
            left = self.room - last.distance
            distance = min(last.distance + min(step, max(left / 2, stride / 2)), self.room)
            node, step = self._node(nodes, distance), distance - last.distance
            if not node or node.deviate > most:
                if step > _FINEST * distance:
                    share = (aim - last.deviate) / (node.deviate - last.deviate) if node else 0.3
                    step, growth = step * min(max(share, 0.2), 0.7), 1.0
                    continue
                if not node:  # the model does not exist beyond this
                    return nodes, distance
            nodes.append(node if distance < self.room else node._replace(distance=distance))
            if node.deviate > FAR - 0.3:
                return nodes, None
            if distance == self.room or distance > _OPEN * (abs(self.value) + self.error):
                break
            slope = (node.deviate - last.deviate) / (node.distance - last.distance)
            wanted = (self._aim(node.deviate)[0] - node.deviate) / max(slope, 1e-300)
            step, growth = min(wanted, growth * step), min(2 * growth, 4.0)
        return nodes, self.room

    def _aim(self, deviate: float) -> tuple[float, float]:
        """The deviate to try for next, and the most that will do. That at 95% must be close."""
        if deviate < Z - 0.1:
            return (1.0 if deviate < 0.5 else Z), Z + 0.25
        return min(deviate + 1.4, FAR), deviate + 2.8

    def _node(self, before: Sequence[Node], distance: float) -> Node | None:
        """The optimum with a spring that pulls the parameter to this distance.

        Wherever the spring leaves it, the others are at their best, so the point is on the profile.
        """
        last, (criterion, origin, _, space, _) = before[-1], self.optimum
        target = self._target(distance)
        if target == last.held:
            return None
        stiffness = _STIFFNESS * self.unit / (target - last.held) ** 2

        def sprung(point: Array) -> Evaluation | None:
            here = criterion(point)
            if here is None or (here.cost or 0.0) - origin.cost > _HOPELESS * self.unit:
                return None
            gap, row = (
                target - self._held(point),
                self.chain.jacobian(point[: self.size])[self.index],
            )
            cost = None if here.cost is None else here.cost + stiffness * gap * gap / 2
            information = here.information + stiffness * row[:, None] * row
            score = here.score + stiffness * gap * row
            return Evaluation(cost, score, information, self.unit, here.nuisance)

        tangent = self.tangent
        if len(before) > 1:
            tangent = (last.point - before[-2].point) / (last.held - before[-2].held)
        # Along the profile so far, and failing that with this parameter alone.
        row = self.chain.jacobian(last.point[: self.size])[self.index]
        directions = [tangent, np.pad(row / row.dot(row), (0, len(tangent) - self.size))]
        starts = [self._moved(last.point, one * (target - last.held)) for one in directions]
        solutions = (space.solve(sprung, one, tolerance=0.15, max_evaluations=25) for one in starts)
        if not (found := next(filter(None, solutions), None)):
            return None
        held, here = self._held(found.last_tried), found.evaluation
        if not (held - last.held) / (target - last.held) > 0.9:
            return None
        force = stiffness * (target - self._held(found.point))
        if here.cost is None:  # an estimating function is integrated along the way
            rise = last.rise + (last.force + force) * (held - last.held) / 2
        else:
            rise = here.cost - stiffness * (target - held) ** 2 / 2 - origin.cost
            rise -= (here.unsettled - origin.evaluation.unsettled) / 2
        reached = abs(held ** (1 / self.power) - self.value)
        return Node(reached, self._deviate(rise), found.last_tried, held, rise, force)

    def _deviate(self, rise: float) -> float:
        """If the noise level follows, the cost is n/2 times the log of a sum of squares.

        It is the rise of that sum which coloured errors inflate, and not that of its logarithm.
        """
        if n := self.samples:
            return math.sqrt(n * math.log1p(np.expm1(max(2 * rise, 0) / n) / self.unit))
        return math.sqrt(max(2 * rise, 0) / self.unit)

    def _moved(self, point: Array, move: Array) -> Array:
        """At most nine tenths of the way to a bound, on which a criterion is often singular."""
        theta, moved = point[: self.size], point + move
        if self.optimum.space.bounds is None:
            return moved
        moved[: self.size] = theta + 0.9 * (
            self.optimum.space.clip(theta + move[: self.size] / 0.9) - theta
        )
        return moved

    def _held(self, point: Array) -> float:
        return self.chain.forward(point[: self.size]).item(self.index)
