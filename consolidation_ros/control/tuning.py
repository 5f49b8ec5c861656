"""Tunes the feedback on the calibrated model: as stiff as a margin of robustness allows."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from consolidation_ros.arrays import Array
from consolidation_ros.control.feedback import STATES, Feedback, discretise, prediction_gains
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.learning.calibration import ArmModel, Gains

Spectrum = NDArray[np.complex128]
_Valley = list[tuple[float, float, float, float]]  # arguments of _Design.gains

# The largest factor by which the loop may amplify a disturbance, on any of the doubted models.
_PEAK_SENSITIVITY = 2.0
# The rms command that sensor noise may cause: valve wear and air against stiffness.
_NOISE_COMMAND = 0.02
# How far the real arm may be from its model.
_GAIN_DOUBT, _INERTIA_DOUBT, _DELAY_DOUBT = 1.2, 1.25, 0.01
# How long a disturbance is taken to last, in the loop's own time, dead time + 1/resonance. Longer
# stiffens a hold until it hunts, and overshoots after a long lag.
_DISTURBANCE_TIME = 1.3
# How fast a hold's nudge grows by the error's worth of command, and by the friction's, as shares
# of the loop's own rate. Faster overshoots.
_INTEGRAL_SHARE, _NUDGE_SHARE = 0.06, 0.12
# 1/s. A flow valve's pressure does not relax, but a standstill's feedback resists the nudge alike.
_LEAST_RELAXATION = 3.0
# rad/s; motions lie below it.
_MOTION_BAND = 15.0
_RESPONSE_SECONDS = 3.0


class _Style(NamedTuple):
    """What suits one kind of valve, among designs that the linear model scores almost alike.

    Attributes:
        effort: The range of the logarithm of the regulator's price on the command.
        force: The range of the logarithm of the lasting force that the filter expects.
        valleys: Groups of designs; a search starts from the best of each.
        filter_damping: The share of the model's damping that the filter counts on.
        creeping_damping: The share that is left at low speed, where friction falls with speed.
        least_spring: The share of the spring that the margins must hold for. A cylinder's spring
            is mostly its weight, which stops pulling back as the arm comes level.
    """

    effort: tuple[float, float]
    force: tuple[float, float]
    valleys: list[_Valley]
    filter_damping: float
    creeping_damping: float
    least_spring: float


# Dither keeps the damping. A bold regulator allows a slow filter, whose surprises then tell the
# second stage how friction has drifted.
_ON_FORCE: _Valley = [(-6, f, f - j, f - 1) for f in range(-5, 6) for j in (1, 3)]
_REGULATORS = _Style((-7, -4), (-9, 9), [_ON_FORCE], 1.0, 1.0, 1.0)
# A gentle regulator takes it calmly when a standstill has set the filter's state. A filter that
# expects a lasting force scores as well, but is a third softer against the valve's own errors.
_ON_JOLTS: _Valley = [(-1, -3, jolt, jolt - 0.5) for jolt in range(-4, 4)]
_ON_VALVE: _Valley = [(effort, -3, -3, valve) for effort in (-0.5, 0) for valve in range(9)]
_FLOW_VALVE = _Style((-1, 2), (-5, -2), [_ON_JOLTS, _ON_VALVE], 0.35, 0.2, 0.0)


def _arm_response(model: ArmModel, frequency: Array, period: float) -> Spectrum:
    """From u to the angle; holding a command for a period delays it by half of one."""
    s = 1j * frequency
    mechanics = (model.inertia * s + model.damping) * s + model.spring
    delay = np.exp(-s * (model.dead_time + period / 2))
    return np.asarray(
        model.valve_gain * delay / ((s + model.relaxation) * mechanics + model.compression * s)
    )


def _riccati(transition: Array, coupling: Array, cost: Array) -> Array:
    """The discrete Riccati equation's solution, by the doubling algorithm."""
    for _ in range(14):
        inverse = np.linalg.inv(np.eye(STATES) + coupling @ cost)
        cost = cost + transition.T @ cost @ inverse @ transition
        coupling = coupling + transition @ inverse @ coupling @ transition.T
        transition = transition @ inverse @ transition
    return cost


class _Design:
    """Scores linear-quadratic-Gaussian designs for one model, in the frequency domain."""

    def __init__(self, model: ArmModel, period: float, style: _Style) -> None:
        self.model, self.period = model, period
        self.rate = 1 / (model.dead_time + 1 / model.resonance)
        self.lasting = _DISTURBANCE_TIME / self.rate
        self.damping = style.filter_damping * model.damping
        self.plant = discretise(replace(model, damping=self.damping), self.lasting, period)
        self.frequency = np.geomspace(0.05, math.pi / period, 240)
        self.bandwidth = np.gradient(self.frequency)
        self.lags = np.exp(-1j * period * np.outer(self.frequency, np.arange(self.plant.delay + 2)))
        doubted = [model] + [
            replace(
                model,
                valve_gain=model.valve_gain * gain,
                inertia=model.inertia * inertia,
                dead_time=model.dead_time + delay,
            )
            for gain, inertia, delay in (
                (_GAIN_DOUBT, 1, _DELAY_DOUBT),
                (_GAIN_DOUBT, 1, -_DELAY_DOUBT),
                (1 / _GAIN_DOUBT, 1, 0),
                (1, _INERTIA_DOUBT, 0),
                (1, 1 / _INERTIA_DOUBT, 0),
            )
        ]
        doubted.append(replace(model, spring=style.least_spring * model.spring))
        self.arms = np.array([_arm_response(arm, self.frequency, period) for arm in doubted])
        creeping = replace(model, damping=style.creeping_damping * model.damping)
        self.creeping = _arm_response(creeping, self.frequency, period)
        # The command that moves the arm by one radian at that rate.
        self.unit = 1 / abs(_arm_response(model, np.array([self.rate]), period)[0])

    def gains(self, logs: Array) -> Gains:
        """The design for the logarithms of a price on effort and three sources of disturbance."""
        effort, force, jolt, valve = np.exp(logs)
        transition, drive, _ = self.plant
        angle = np.diag([1.0, 0, 0, 0])
        price = (effort / self.unit) ** 2
        cost = _riccati(transition, np.outer(drive, drive) / price, angle)
        state = drive @ cost @ transition / (price + drive @ cost @ drive)
        speed = self.model.resonance
        noise = np.diag([0, jolt * speed**2, 0, force * speed**3]) ** 2 * self.period**2
        noise += np.outer(drive, drive) * (valve * self.unit) ** 2
        spread = _riccati(transition.T, angle, noise)
        correction = spread[0] / (1 + spread[0, 0])
        model, relaxation = self.model, max(self.model.relaxation, _LEAST_RELAXATION)
        return Gains(
            tuple(correction.tolist()),
            tuple(state.tolist()),
            self.lasting,
            self.damping,
            integral=float(_INTEGRAL_SHARE * self.rate * self.unit),
            nudge=_NUDGE_SHARE * self.rate * model.friction * relaxation / model.valve_gain,
        )

    def response(self, gains: Gains) -> tuple[Spectrum, Spectrum]:
        """Numerator and denominator of the feedback's transfer function, without the integral."""
        on_estimate, in_flight = prediction_gains(self.plant, np.array(gains.state))
        kept = np.eye(STATES) - np.outer(gains.correction, np.eye(STATES)[0])
        poles, modes = np.linalg.eig(kept @ self.plant.transition)
        sources = np.linalg.solve(modes, np.c_[gains.correction, kept @ self.plant.drive])
        paths = (on_estimate @ modes / (1 - poles * self.lags[:, 1:2])) @ sources
        return paths[:, 0], 1 + self.lags[:, 1:-1] @ in_flight + paths[:, 1] * self.lags[:, -1]

    def judge(self, logs: Array) -> tuple[float, float]:
        """The error that disturbances leave, and the largest ratio of a margin to its bound."""
        numerator, denominator = self.response(self.gains(logs))
        feedback = numerator / denominator
        returns, creeping = 1 + self.arms * feedback, 1 + self.creeping * feedback
        # Nyquist's criterion, also for the feedback on its own: a stuck joint opens the loop.
        turns = np.unwrap(np.angle(np.vstack([creeping, returns, denominator])))[:, -1]
        unstable = np.abs(turns) > math.pi
        noise = self.model.noise * math.sqrt(
            np.abs(feedback) ** 2 @ self.bandwidth * self.period / math.pi
        )
        strain = max(1 / np.abs(returns).min() / _PEAK_SENSITIVITY, noise / _NOISE_COMMAND)
        s = 1j * self.frequency
        power = np.abs(self.arms[0] / returns[0]) ** 2 + np.abs(self.creeping / creeping) ** 2
        error = power * np.abs((s + self.model.relaxation + 1) / (s + 2)) ** 2 @ self.bandwidth
        # Where creeping is unstable the joint only sticks and slips, which is an error, no danger.
        return math.log(error) + unstable[0], strain + 10 * unstable[1:].any()


def tune(model: ArmModel, period: float, flow_valve: bool) -> Gains:
    """The feedback that best rejects disturbances within the bounds on sensitivity and noise."""
    from scipy.optimize import minimize

    style = _FLOW_VALVE if flow_valve else _REGULATORS
    design = _Design(model, period, style)

    def loss(logs: Array) -> float:
        error, strain = design.judge(logs)
        return error + 10 * max(strain - 1, 0)

    bounds = [style.effort, style.force, (-9.0, 9.0), (-9.0, 9.0)]

    def descend(starts: _Valley) -> Array:
        start = min(np.array(starts, float), key=loss)
        options = {"initial_simplex": np.vstack([start, start + np.eye(4)]), "maxfev": 160}
        found = minimize(loss, start, method="Nelder-Mead", bounds=bounds, options=options)
        return np.asarray(found.x)

    best = min(map(descend, style.valleys), key=loss)
    if design.judge(best)[1] > 1.2:
        raise ConsolidationError("found no feedback that is safely stable on this arm's model")
    return design.gains(best)


def closed_loop(model: ArmModel, gains: Gains, period: float) -> tuple[Array, float]:
    """The loop's impulse response from u to the angle, and its rms gain in the band of motions."""
    transition, drive, delay = discretise(model, gains.disturbance_time, period)
    feedback = Feedback(model, gains, period)
    response = np.zeros(round(_RESPONSE_SECONDS / period))
    state, commands = np.zeros(STATES), [0.0] * delay
    for tick in range(len(response)):
        response[tick] = state[0]
        commands.append(feedback.step(-state[0])[0] + (tick == 0))
        state = transition @ state + drive * commands[tick]
    band = np.linspace(0, _MOTION_BAND, 60)
    spectrum = np.exp(-1j * period * np.outer(band, np.arange(len(response)))) @ response
    return response, float(np.sqrt(np.mean(np.abs(spectrum) ** 2)))
