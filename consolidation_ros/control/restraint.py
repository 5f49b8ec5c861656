"""Keeps a hold from winding the pressure up against a hand or an obstacle.

Air stores whatever is pushed into it, and the dead time leaves no way to take it back once the arm
is let go. A load and a hand both pull the arm off its place, but a load gives way as soon as the
pressure has crossed the friction. So the pressure may only grow by so much without progress.

In motion a heavy arm that lags needs more than that, so a block is then left to the monitor.
"""

import math
from enum import IntEnum

from consolidation_ros.hardware.rig import Reading
from consolidation_ros.learning.calibration import Calibration

_PROGRESS = math.radians(1.5)  # of travel toward the reference
# An arm is held once this many Pa, plus this many times its friction, have brought no progress.
_PUSH, _PUSH_FRICTIONS = 20e3, 3.0
# In case it only sticks, this share of that push is then added over these seconds. More would free
# the stickiest arms too, and throw any arm further when a hand lets go.
_LEANING_SHARE, _LEANING_TIME = 0.4, 2.0
# Seconds for which a freed arm is left to spring back, or for as long as it was held if less.
_RETURNING = 0.4
# A flow valve takes back this share of too much air in each dead time. More would ring.
_EASING = 0.4


class Grip(IntEnum):
    """Whether the arm is being pushed as hard as it may be, or has just given way after that."""

    NONE = 0
    HELD = 1
    FREED = 2


class Restraint:
    """Limits the *charge*, which is the pressure difference that the controller has brought about.

    On regulators that is the set-points'. Behind a flow valve it is the measured one, less what the
    shut-in air has gained by compression.
    """

    def __init__(self, calibration: Calibration, flow_valve: bool) -> None:
        model = self._model = calibration.model
        self._period, self._flow_valve = calibration.period, flow_valve
        self._push = _PUSH + _PUSH_FRICTIONS * model.friction
        rate = _EASING / max(model.dead_time, 0.1) if flow_valve else model.relaxation
        self._per_pascal = rate / model.valve_gain
        self._side = self._farthest = self._start = self._held = self._returning = 0.0
        self.grip = Grip.NONE

    def excess(self, command: float, error: float, reading: Reading, ticks: int) -> float:
        """The part of a command to withhold; ``error`` is zero unless a hold is being corrected."""
        side = math.copysign(1.0, error) if error else 0.0
        if not (side or self._side or self.grip):
            return 0.0
        place, elapsed, command = side * reading.angle, ticks * self._period, side * command
        if self._flow_valve:
            charge = side * (reading.pressure_a - reading.pressure_b)
            charge += self._model.compression * place
        else:
            charge = command / self._per_pascal
        self._returning = min(self._held, _RETURNING) or self._returning - elapsed
        if side != self._side or place > self._farthest + _PROGRESS:
            self._held, self._side, self._farthest, self._start = 0.0, side, place, charge
        self._farthest = min(self._farthest, place)
        if not self._held and charge <= self._start + self._push:
            self.grip = Grip.FREED if self._returning > 0 else Grip.NONE
            return side * max(command, 0.0) if self.grip and self._flow_valve else 0.0
        self._held += elapsed
        most = self._start + self._push * (1 + _LEANING_SHARE * min(self._held / _LEANING_TIME, 1))
        excess = max(command - self._per_pascal * (most - charge * self._flow_valve), 0.0)
        self.grip = Grip.HELD if excess else Grip.NONE
        return side * excess
