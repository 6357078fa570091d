"""A fit's own data. What is said about them is worked out when it is asked for."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symwiener.criteria.criterion import Test
from symwiener.fitting.checks.diagnosis import Agreement, Check, Diagnosis
from symwiener.fitting.checks.inputs import input_checks
from symwiener.fitting.checks.marginal import log_likelihood, unknown_past
from symwiener.fitting.checks.sensor import missing_at_extremes, rails, sensor_shape
from symwiener.fitting.start.initial_state import known_states, with_state
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system.block import jet
from symwiener.system.innovations import innovation_tests, innovations, linearised_innovations
from symwiener.system.moments import moments_of
from symwiener.system.prediction import OperatingPoint, conditional_mean
from symwiener.system.problem import Problem
from symwiener.system.residuals import Linearised, error_tests


@dataclass(frozen=True)
class Training:
    problem: Problem
    point: Array
    tests: tuple[Test, ...]  # the criterion's own
    is_auto: bool = False  # whether the data were left to decide the initial state
    is_filtered: bool = False  # whether the fit used the noise's memory, so that the checks must
    held_out: tuple[Check, ...] = ()

    @property
    def theta(self) -> Array:
        return self.point[: self.problem.system.size]

    @cached_property
    def m(self) -> Array:
        """At every time, with the experiments end to end."""
        return self.problem.signals(self.point)

    @property
    def residuals(self) -> Array:
        return self.innovations[0] if self.is_filtered else self.simulation_errors

    @cached_property
    @at_trial_points
    def innovations(self) -> Array:
        """The errors of the one-step forecasts at every time, and below them their variances."""
        rows = np.array([self.simulation_errors, np.full(len(self.m), self.training.rmse**2)])
        parts = innovations(self.problem, self.point)
        rows[:, self.problem.times()] = np.hstack([part.errors[:2] for part in parts])
        return rows

    @cached_property
    def simulation_errors(self) -> Array:
        """y less its mean at the likeliest state, which takes its share of an error in transit."""
        system, y = self.problem.system, self.problem.record.joined.y
        residuals = y - conditional_mean(system, self.theta, self.m)
        for times, deviation in unknown_past(self.problem, self.theta, self.m):
            sides = (self.m[times] + deviation * np.array([[-1], [1]])).ravel()
            mean, variance = jet(moments_of(system).values(sides, *self.theta), len(sides))
            noise = variance.reshape(2, -1).mean(0)
            residuals[times] *= noise / (noise + mean.reshape(2, -1).var(0) + 1e-300)
        return residuals

    @cached_property
    def training(self) -> Agreement:
        y = self.problem.record.joined.y
        return Agreement.of(self.simulation_errors[~np.isnan(y)], y[~np.isnan(y)])

    @cached_property
    def operating(self) -> OperatingPoint:
        problem = self.problem
        return OperatingPoint.of(problem.system.dynamics, self.theta, problem.record, self.m)

    @cached_property
    @at_trial_points
    def diagnosis(self) -> Diagnosis:
        problem, size = self.problem, self.problem.system.size
        y, dynamics = problem.record.joined.y, problem.system.dynamics
        measured, loglik = ~np.isnan(y), log_likelihood(problem, self.point, self.m)
        if self.is_auto and problem.initial == "unknown" and dynamics.has_memory:
            # The fit had no need to assume a state, but structures must be compared on one footing.
            for initial in known_states(problem):
                known = Problem(problem.system, problem.record, initial)
                point = with_state(known, problem, self.point)
                loglik = max(loglik, log_likelihood(known, point, self.m))
        return Diagnosis(
            self.training,
            loglik,
            2 * size - 2 * loglik,
            math.log(measured.sum()) * size - 2 * loglik,
            (*self._checks(measured), *self.held_out),
            self.operating,
        )

    def _checks(self, measured: np.ndarray) -> list[Check]:
        problem, system, y = self.problem, self.problem.system, self.problem.record.joined.y
        tests = (innovation_tests if self.is_filtered else error_tests)(problem, self.point)
        level_p = math.erfc(abs(tests.level_deviate) / math.sqrt(2))
        linearise = linearised_innovations if self.is_filtered else Linearised.of
        linearised = linearise(problem, self.point)
        should_be_white = self.is_filtered or not system.has_coloured_noise
        correlation, feedback = input_checks(problem, self.theta, linearised, tests)
        checks = [
            Check("variance ratio", tests.ratio, level_p, not tests.have_right_size),
            Check.chi_square("whiteness", tests.whiteness, applied=should_be_white),
            correlation,
            feedback,
            sensor_shape(linearised, tests, 0 if self.is_filtered else problem.states / problem.n),
            rails(system, self.theta, self.m[measured], y[measured]),
            *(Check.chi_square(*test) for test in self.tests),
        ]
        if problem.record.missing:
            checks.append(
                missing_at_extremes(conditional_mean(system, self.theta, self.m), ~measured)
            )
        return checks
