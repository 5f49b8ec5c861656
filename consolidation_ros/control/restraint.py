"""Keeps a hold from winding the pressure up against a hand or an obstacle.

Air stores whatever is pushed into it, and the dead time leaves no way to take it back once the arm
is let go. A load and a hand both pull the arm off its place, but a load gives way as soon as the
pressure has crossed the friction. So the pressure may only grow by so much without progress.

In motion a heavy arm that lags needs more than that, so a block is then left to the monitor.
"""

import math

from consolidation_ros.hardware.rig import Reading
from consolidation_ros.learning.calibration import Calibration

# rad. A smaller error is left to the feedback, and this much travel toward the reference counts as
# progress.
_ASTRAY, _PROGRESS = math.radians(3), math.radians(1.5)
# An arm is held once this many Pa, plus this many times its friction, have brought no progress.
_PUSH, _PUSH_FRICTIONS = 20e3, 3.0
# In case it only sticks, this share of that push is then added over these seconds. More would free
# the stickiest arms too, and throw any arm further when a hand lets go.
_LEANING_SHARE, _LEANING_TIME = 0.4, 2.0
# Seconds for which a freed arm is left to spring back, or for as long as it was held if less.
_RETURNING = 0.4
# A flow valve takes back this share of too much air in each dead time. More would ring.
_EASING = 0.4


class Restraint:
    """Follows the *charge*: the pressure difference, less what shut-in air gains by compression."""

    def __init__(self, calibration: Calibration, flow_valve: bool) -> None:
        model = self._model = calibration.model
        self._period, self._flow_valve = calibration.period, flow_valve
        self._push = _PUSH + _PUSH_FRICTIONS * model.friction
        self._easing = _EASING / max(model.dead_time, 0.1) / model.valve_gain
        self._side = self._farthest = self._charge = self._command = 0.0
        self._held = self._returning = 0.0

    @property
    def freed(self) -> bool:
        """Whether the arm was held and has just given way."""
        return self._returning > 0 and not self._held

    def excess(self, command: float, error: float, reading: Reading, ticks: int) -> float:
        """The part of a command that is to be withheld; a moving reference has no ``error``."""
        side = math.copysign(1.0, error) if abs(error) > _ASTRAY else 0.0
        if not (side or self._side or self.freed):
            return 0.0
        place, elapsed = side * reading.angle, ticks * self._period
        charge = side * (reading.pressure_a - reading.pressure_b)
        charge += self._model.compression * place * self._flow_valve
        self._returning = min(self._held, _RETURNING) or self._returning - elapsed
        if side != self._side or place > self._farthest + _PROGRESS:
            self._held, self._side, self._farthest, self._charge = 0.0, side, place, charge
        self._farthest = min(self._farthest, place)
        if self._held or charge > self._charge + self._push:
            self._held += elapsed
            return side * max(side * command - self._leaning(charge), 0.0)
        if self._flow_valve and self.freed:
            return side * max(side * command, 0.0)
        self._command = side * command
        return 0.0

    def _leaning(self, charge: float) -> float:
        """The largest command toward the reference while the arm is held."""
        more = _LEANING_SHARE * self._push * min(self._held / _LEANING_TIME, 1.0)
        if self._flow_valve:
            return self._easing * (self._charge + self._push + more - charge)
        return self._command + more * self._model.relaxation / self._model.valve_gain
