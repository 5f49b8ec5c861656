"""What linear feedback cannot do for a sticking joint: creep smoothly, arrive, and keep still."""

import math

from consolidation_ros.arrays import clip
from consolidation_ros.control.restraint import Grip
from consolidation_ros.learning.calibration import Calibration

# Seconds. A slower dither shakes the arm, and a faster one does not get through the valves.
DITHER_CYCLE = 0.06
# A hold settles below the first error (rad) and wakes above the second, so that it cannot hunt.
_SETTLED, _WOKEN = math.radians(0.5), math.radians(1.0)
# Seconds at rest before a hold may settle; the nets unload the friction meanwhile.
_SETTLING_TIME = 1.5
_ERROR_SMOOTHING = 0.05
# Seconds over which the feedback lets go of a hold and takes it up. It would answer a step in the
# error with a kick.
_HEEDING_TIME = 0.2
# The nudge grows at its full rate from this error (rad), and fades over these seconds in motion.
_FULL_NUDGE, _NUDGE_FADING = math.radians(2), 0.3
_NUDGE_DROPPING = 0.1  # seconds, once whatever held the arm has let go
# In motion most of the error is lag, and a faster integral would overshoot on it. Where the
# pressure relaxes at less than this rate (1/s), as behind a flow valve, it has to be slower still.
_MOVING_SHARE, _RELAXING = 0.6, 3.0
# The trim takes in errors up to this (rad), and fades over these seconds. It is meant for what
# stays, such as a leak that the nets have not met.
_TRIMMED_ERROR, _TRIM_FADING = math.radians(1), 4.0
# On regulators an offset is rare, and the full rate would mostly add up friction's drift.
_REGULATORS_TRIM = 0.4


class Sticking:
    """The dither, and the nudge that frees a joint stuck short of its hold.

    Where the nets have ``carried`` the load, the nudge is dropped when the reference moves on: what
    it took to break free is no load for the next motion. A slow ``trim`` then takes up their
    offset. Without them the nudge has to carry the load itself. A ``settled`` hold is left alone,
    and ``heeded`` is the share of the error that the feedback is to see. ``short`` is the error of
    a hold that is being nudged, or else zero.
    """

    def __init__(self, calibration: Calibration, flow_valve: bool) -> None:
        self._gains, self._period = calibration.gains, calibration.period
        cycle = max(round(DITHER_CYCLE / self._period), 2)
        self._wave = [calibration.dither * math.cos(math.tau * n / cycle) for n in range(cycle)]
        self._smoothing = min(self._period / _ERROR_SMOOTHING, 1.0)
        relaxing = min(calibration.model.relaxation / _RELAXING, 1.0)
        self._moving_integral = _MOVING_SHARE * relaxing * self._gains.integral
        self._trimming = self._gains.integral * (1.0 if flow_valve else _REGULATORS_TRIM)
        self.settled, self.heeded = False, 1.0
        self._ticks = 0
        self._error = self._rested = self._usual_nudge = 0.0
        self.nudge = self.trim = self.short = 0.0

    def step(self, error: float, resting: bool, carried: bool, dither: float, grip: Grip) -> float:
        """Move ``nudge`` and ``trim`` on, and return the ``dither`` share of the dither, in u."""
        period = self._period
        self._error += self._smoothing * (error - self._error)
        self._rested = self._rested + period if resting else 0.0
        close = abs(self._error) < (_WOKEN if self.settled else _SETTLED)
        self.settled = close and self._rested > _SETTLING_TIME
        if self.settled:
            self.heeded = max(self.heeded - period / _HEEDING_TIME, 0.0)
        elif self.heeded < 1:
            self.heeded = min(self.heeded + period / _HEEDING_TIME, 1.0)
        if not carried:
            self.trim *= 1 - period / _TRIM_FADING
        self.short = self._error if resting and not close else 0.0
        if not (self.short or grip):
            self._usual_nudge = self.nudge
        if self.settled:
            return 0.0
        if grip is Grip.FREED:
            self.nudge += (self._usual_nudge - self.nudge) * period / _NUDGE_DROPPING
        elif resting:
            urge = clip(self._error / _FULL_NUDGE, -1.0, 1.0)
            rate = self._gains.nudge * urge + self._gains.integral * self._error
            self.nudge += 0.0 if grip is Grip.HELD else rate * period
        elif carried:
            self.nudge *= 1 - period / _NUDGE_FADING
            small = clip(error, -_TRIMMED_ERROR, _TRIMMED_ERROR)
            self.trim += (self._trimming * small - self.trim / _TRIM_FADING) * period
        else:
            self.nudge += self._moving_integral * error * period
        self.nudge = clip(self.nudge, -1.0, 1.0)
        self._ticks += 1
        return dither * self._wave[self._ticks % len(self._wave)]
