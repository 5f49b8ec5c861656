"""Follows the joint's balance of forces while it slides, so that it is known when it sticks."""

import math

import numpy as np

from consolidation_ros.hardware.rig import Reading
from consolidation_ros.learning.calibration import ArmModel
from consolidation_ros.learning.mechanics import balance_rows, edge_ticks, smoothed

# Seconds of readings for each update: longer is cheaper, shorter follows a new load sooner.
_BATCH = 0.5
# What the balance leaves unexplained (Pa), in runs of about this many seconds.
_SCATTER, _SCATTER_RUN = 2e3, 0.1
# How far the calibration may be off: a share of inertia, damping and friction, a load in Pa, and
# the share by which the piston's two areas differ.
_DOUBT, _LOAD_DOUBT, _AREA_DOUBT = 0.3, 4e4, 0.15
# The share of each doubt that comes back in a second of sliding, which lets the arm change.
_WANDERING = np.array([0.05, 0.05, 0.05, 0, 0.025, 0.025, 0.025, 0])


class Balance:
    """A Kalman filter on the weights of the pressure difference that a motion takes.

    Its terms are the model's five, then the sine and cosine of the angle for a weight, and the
    mean pressure, which pushes on unequal areas.
    """

    def __init__(self, model: ArmModel, period: float) -> None:
        known = [model.inertia, model.damping, model.friction, model.spring, model.load]
        self._weights = [*known, 0.0, 0.0, 0.0]
        doubts = np.array([*np.multiply(known[:3], _DOUBT), *[_LOAD_DOUBT] * 4, _AREA_DOUBT])
        self._spread, self._wandering = np.diag(doubts**2), np.diag((doubts * _WANDERING) ** 2)
        self._period, self._batch = period, round(_BATCH / period)
        self._edge = edge_ticks(period)
        self._readings: list[tuple[float, ...]] = []
        self._usual = math.nan  # the first reading's mean pressure

    def drive(self, acceleration: float, velocity: float, direction: float) -> float:
        """The pressure difference (Pa) that a motion takes on top of the load."""
        inertia, damping, friction, *_ = self._weights
        return inertia * acceleration + damping * velocity + friction * direction

    def surplus(self, reading: Reading, commanded: bool) -> float:
        """Take a reading, and return the pressure difference (Pa) that the load leaves over.

        Only ``commanded`` motion is learned from, or a hand's push would be taken for a load.
        """
        self._readings.append((*reading, commanded))
        *_, spring, load, sine, cosine, areas = self._weights
        angle, mean = reading.angle, (reading.pressure_a + reading.pressure_b) / 2
        self._usual = mean if math.isnan(self._usual) else self._usual
        load += spring * angle + sine * math.sin(angle) + cosine * math.cos(angle)
        return reading.pressure_a - reading.pressure_b - load - areas * (mean - self._usual)

    def update(self) -> None:
        """Learn from the readings, once there are enough."""
        if len(self._readings) < self._batch + 2 * self._edge:
            return
        period, edge = self._period, self._edge
        angle, a, b, _, commanded = np.array(self._readings).T
        del self._readings[: -2 * edge]
        terms, force, sliding = balance_rows(angle, a - b, period)
        sliding &= smoothed(commanded, period) > 0.9
        mean = smoothed((a + b) / 2, period) - self._usual
        terms = np.column_stack([terms, np.sin(terms[:, 3]), np.cos(terms[:, 3]), mean])[sliding]
        trusted = terms.T * (period / _SCATTER_RUN / _SCATTER**2)
        spread = self._spread + self._wandering * len(terms) * period
        self._spread = np.linalg.solve(np.eye(len(spread)) + spread @ trusted @ terms, spread)
        missed = force[sliding] - terms @ self._weights
        self._weights = (self._weights + self._spread @ (trusted @ missed)).tolist()
