"""Follows the reference: feedback plus both nets."""

import math

import numpy as np

from consolidation_ros.arrays import clip
from consolidation_ros.control.feedback import Feedback
from consolidation_ros.control.feedforward import FeedForward
from consolidation_ros.control.flow_valve import flow_scale
from consolidation_ros.control.reference import Reference
from consolidation_ros.control.restraint import Restraint
from consolidation_ros.control.settings import ControlSettings
from consolidation_ros.control.spline import Path
from consolidation_ros.control.standstill import Ahead, Standstill
from consolidation_ros.control.sticking import Sticking
from consolidation_ros.hardware.rig import Reading, Rig
from consolidation_ros.learning.calibration import Calibration
from consolidation_ros.learning.inputs import directions, friction_weights, speeds, velocities

# The share by which friction is taken to drift. More follows it sooner, and noise with it.
FRICTION_DRIFT = 0.08
# rad/s. Dither fades over this speed, as a faster joint does not stick.
_DITHER_SPEED = math.radians(180)
_RESTING_SPEED = 1e-5
# The command over which the valve's deadband is crossed; a step would rattle the spool.
_CROSSING = 0.002


class Tracker:
    """Starts at rest at ``angle``; lives for as long as the loop is closed."""

    def __init__(self, calibration: Calibration, nets: FeedForward, angle: float, rig: Rig) -> None:
        self._nets, self._rig = nets, rig
        self.reference = Reference(angle, calibration.period, calibration.lead)
        self._tune(calibration)

    def retune(self, calibration: Calibration) -> None:
        """Go on along the same path under another calibration."""
        self.reference.set_lead(calibration.lead)
        self._tune(calibration)

    def _tune(self, calibration: Calibration) -> None:
        self.calibration, model, period = calibration, calibration.model, calibration.period
        self._feedback = Feedback(model, calibration.gains, period)
        flow_valve = self._rig.valves == "flow"
        self._standstill = Standstill(model, period, self._feedback) if flow_valve else None
        self._sticking = Sticking(calibration, flow_valve)
        self._restraint = Restraint(calibration, flow_valve)
        # The first part of a command only crosses the rest of the deadband, and passes no air.
        self._lost = max(model.deadband - calibration.deadband, 0.0) / (1 - calibration.deadband)
        self._friction_drift = FRICTION_DRIFT * friction_weights(model)
        self.renew()

    def renew(self) -> None:
        """Work out all that the present block fixes in advance, after it or the nets changed."""
        inputs = self.reference.inputs
        long_term, short_term = self._nets.terms(inputs, self.calibration)
        (central, fastest), (velocity, acceleration) = speeds(inputs), velocities(inputs)
        ahead = (
            long_term,
            short_term,
            inputs @ self._friction_drift * (long_term + short_term).any(),
            fastest < _RESTING_SPEED,
            central,
            acceleration,
            velocity,
            directions(inputs),
        )
        self._ahead: list[list[float]] = np.transpose(ahead).tolist()

    def follow(self, path: Path) -> None:
        """Replace the reference from this tick on."""
        self.reference.follow(path)
        self.renew()

    def prepare(self) -> None:
        """Do what would make a step long: start the next block, or else learn the balance."""
        if not self._roll(1) and self._standstill:
            self._standstill.balance.update()

    def advance(self, ticks: int) -> tuple[float, float]:
        """Move on to a frame's tick, and return the reference's angle and velocity."""
        reference = self.reference
        reference.advance(ticks)
        self._roll(0)
        return reference.angles[reference.row], reference.velocities[reference.row]

    def _roll(self, ticks: int) -> bool:
        """Start the next block if the present one ends within ``ticks``."""
        if due := self.reference.row + ticks >= self.reference.rows:
            self.reference.refill()
            self.renew()
        return due

    def terms(
        self, error: float, reading: Reading, ticks: int, settings: ControlSettings
    ) -> tuple[float, float, float, float]:
        """Feedback, long-term net, short-term net, and the feedback's part that nets can learn."""
        long_term, short_term, friction, resting, *motion = self._ahead[self.reference.row]
        if not settings.feedforward:
            long_term = short_term = friction = 0.0
        carried = bool(long_term or short_term)
        dither = settings.dither * math.exp(-motion[0] / _DITHER_SPEED)
        sticking, grip = self._sticking, self._restraint.grip
        for _ in range(ticks):
            shaking = sticking.step(error, bool(resting), carried, dither, grip)
            settled, heeded = sticking.settled, sticking.heeded * error
            if standstill := self._standstill:
                ahead, sticking.nudge = Ahead(*motion), standstill.absorb(sticking.nudge)
                feedback, adaptive = standstill.step(heeded, friction, reading, ahead, settled)
            else:
                feedback, adaptive = self._feedback.step(heeded, friction)
        feedback += sticking.nudge + sticking.trim
        command = feedback + long_term + short_term
        feedback -= self._restraint.excess(command, sticking.short, reading, ticks)
        return feedback + shaking, long_term, short_term, adaptive + sticking.trim

    def opening(self, command: float, reading: Reading) -> float:
        """The effort that gives a command its usual effect, across the valve's deadband."""
        deadband = self.calibration.deadband
        flowing = math.copysign(max(abs(command) - self._lost, 0.0), command)
        command += flowing * (flow_scale(command > 0, reading, self._rig) - 1)
        return command * (1 - deadband) + deadband * clip(command / _CROSSING, -1.0, 1.0)
