"""Feedback on the pressure, for a flow valve's joint that friction holds.

A flow valve adds up every leak and every error of the nets. While the joint sticks, its angle shows
none of that, and the next motion would start up to twice the friction away from the pressure that
it needs. So at a standstill the feedback acts on the *charge*: the pressure difference plus what
the angle's error would compress. The charge is the sum of the commands whether the joint sticks or
slips, so that loop is stable in both. A blend of the two feedbacks need not be, hence the switch.
"""

import math
from collections import deque
from typing import NamedTuple

from consolidation_ros.arrays import clip
from consolidation_ros.control.balance import Balance
from consolidation_ros.control.feedback import Feedback
from consolidation_ros.hardware.rig import Reading
from consolidation_ros.learning.calibration import ArmModel

# rad/s of the reference. A faster joint slides, and needs damping instead.
STILL_SPEED = math.radians(3.5)
# No sticking explains an error above the first (rad); it is then left until below the second.
_ASTRAY, _BACK = math.radians(3), math.radians(1.5)
# Nor does it explain a pressure that is off by more than these frictions plus these Pa.
# A sensor or the balance is wrong then, and acting on it would throw the arm.
_CREDIBLE_FRICTIONS, _CREDIBLE_PRESSURE = 3.0, 20e3
# The charge closes its gap at this rate (1/s), and never by more than half in a tick. Faster
# passes more of the sensors' noise on to the valve.
_RATE = 10.0
# Extra pressure that helps the joint to break free: this share of the air spring's, and at most of
# the friction, which therefore always damps more than this can stir.
_URGE = 0.4
# A settled hold changes its command only for this share of the friction, which spares the valve.
_QUIET = 0.25
# Seconds, for the sensors' noise.
_SMOOTHING = 0.015
# A hold may add this many Pa for a load or a sensor's error, and forgets them over these seconds of
# motion. More would be stored against whatever blocks the arm.
_LARGEST_OFFSET, _OFFSET_FADING = 80e3, 0.3


class Ahead(NamedTuple):
    """The reference a dead time on, in SI. ``speed`` is averaged, so that a reversal has some."""

    speed: float
    acceleration: float
    velocity: float
    direction: float


class Standstill:
    """Takes over from ``feedback`` as the reference comes to rest, and hands back as it leaves."""

    def __init__(self, model: ArmModel, period: float, feedback: Feedback) -> None:
        self.balance = Balance(model, period)
        self._model, self._feedback = model, feedback
        self._per_tick = model.valve_gain * period
        self._gain = min(_RATE, 0.5 / period) / model.valve_gain
        self._smoothing = 1 - math.exp(-period / _SMOOTHING)
        self._credible = _CREDIBLE_FRICTIONS * model.friction + _CREDIBLE_PRESSURE
        self._wanted = deque([(0.0, True)] * feedback.delay)
        self._excess = self._error = self._command = 0.0
        self._offset, self._kept = 0.0, math.exp(-period / _OFFSET_FADING)
        self._astray = self._holding = False
        self._trusted = feedback.delay  # ticks since the error or the pressure was last too large

    def step(
        self, error: float, friction: float, reading: Reading, ahead: Ahead, settled: bool
    ) -> tuple[float, float]:
        """As :meth:`Feedback.step`."""
        self._astray = abs(error) > (_BACK if self._astray else _ASTRAY)
        if self._astray and error * self._offset < 0:  # whatever it was added for has gone
            self._offset = 0.0
        self._wanted.append((self.balance.drive(*ahead[1:]), ahead.speed < STILL_SPEED))
        drive, still = self._wanted.popleft()
        excess = self.balance.surplus(reading, not (still or self._astray)) - drive
        self._excess += self._smoothing * (excess - self._excess)
        self._error += self._smoothing * (error - self._error)
        credible = not self._astray and abs(excess - self._offset) < self._credible
        self._trusted = self._trusted + 1 if credible else 0
        self._holding = credible and ahead.speed < STILL_SPEED
        if self._holding:
            self._hold(settled)
        elif ahead.speed >= STILL_SPEED:
            self._offset *= self._kept
        if still and self._trusted > self._feedback.delay:
            self._feedback.stick(error, self._excess / self._model.inertia)
        command, adaptive = self._feedback.step(error, friction)
        if not self._holding:
            return command, adaptive
        self._feedback.sent(self._command)
        return self._command, 0.0

    def absorb(self, nudge: float) -> float:
        """While holding, turn a nudge into the pressure that it would bring; return what is left.

        Kept as a command, it would open the valve and throw the arm when the hold ends.
        """
        if not self._holding:
            return nudge
        offset = self._offset + nudge * (1 / self._gain + self._per_tick * self._feedback.delay)
        self._offset = clip(offset, -_LARGEST_OFFSET, _LARGEST_OFFSET)
        return 0.0

    def _hold(self, settled: bool) -> None:
        friction, spring = self._model.friction, self._model.compression * self._error
        wanted = self._offset + spring + _URGE * clip(spring, -friction, friction)
        command = self._gain * (wanted - self._excess - self._feedback.in_flight() * self._per_tick)
        if not settled or abs(command - self._command) > self._gain * _QUIET * friction:
            self._command = command
