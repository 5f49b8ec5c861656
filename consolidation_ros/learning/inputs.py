"""The nets' inputs: a window on the reference alone, centred a dead time ahead.

In order: the angle; twelve velocities; for each of two direction memories, its value and eight
increments; and the angle times five of the central terms, because both the chambers' volumes and
the friction change with the angle. Stored nets depend on this order and these scales.
"""

import math
from functools import lru_cache
from itertools import accumulate

import numpy as np

from consolidation_ros.arrays import Array
from consolidation_ros.learning.calibration import ArmModel

# Seconds from the window's centre.
_VELOCITY_LAGS = np.array([-20, -15, -10, -6, -3, 0, 3, 6, 10, 15, 20, 25]) / 100
_DIRECTION_LAGS = np.array([-16, -10, -6, -3, 0, 3, 6, 10, 16]) / 100
# The travel (rad) over which each direction memory flips: friction's sign, sharp and soft.
_DIRECTION_TRAVELS = (math.radians(0.02), math.radians(0.3))
# Seconds over which they fade at rest, so that a hold does not lean on the brink of slipping.
_DIRECTION_FADING = 1.0
# What counts as 1 in an input.
_ANGLE_UNIT, _SPEED_UNIT = math.radians(30), math.radians(50)
MIDDLE = math.radians(60)
_VELOCITY_SPAN = 0.02
# Where a weight's stiffness ends, and the share of the calibrated one that is counted on at MIDDLE.
_LEVEL, _STIFFNESS_SHARE = math.radians(87), 0.8

SIGNALS = 1 + len(_DIRECTION_TRAVELS)
VELOCITIES = slice(1, 1 + len(_VELOCITY_LAGS))
DIRECTIONS = slice(VELOCITIES.stop, VELOCITIES.stop + (SIGNALS - 1) * len(_DIRECTION_LAGS))
_NOW = VELOCITIES.start + int(np.flatnonzero(_VELOCITY_LAGS == 0)[0])
_SHARP = DIRECTIONS.start
_FLIP = slice(_SHARP + len(_DIRECTION_LAGS) // 2, _SHARP + len(_DIRECTION_LAGS) // 2 + 2)
_FLIP_SECONDS = 0.06

# Velocity, acceleration, jerk, direction and its flip, from the inputs before them.
_CENTRAL = np.zeros((DIRECTIONS.stop, 5))
_CENTRAL[_NOW, 0] = _CENTRAL[_SHARP, 3] = _CENTRAL[_FLIP, 4] = 0.5
_CENTRAL[[_NOW - 1, _NOW + 1], 1] = -1, 1
_CENTRAL[[_NOW - 2, _NOW, _NOW + 2], 2] = 2, -4, 2

PRODUCTS = slice(DIRECTIONS.stop, DIRECTIONS.stop + _CENTRAL.shape[1])
INPUT_COUNT = PRODUCTS.stop


def extend_signals(last: Array, angles: Array, period: float) -> Array:
    """Continue the signals (angle, then direction memories) from their ``last`` column.

    A direction memory z moves toward the sign of each step, as sticking friction does. Returns
    shape (SIGNALS, len(angles)).
    """
    signals = np.empty((SIGNALS, len(angles)))
    signals[0] = angles
    steps = angles - np.concatenate([last[:1], angles[:-1]])
    for row, travel in enumerate(_DIRECTION_TRAVELS, 1):
        kept = np.exp(-np.abs(steps) / travel)
        pushes = np.sign(steps) * (1 - kept)
        kept *= 1 - period / _DIRECTION_FADING
        updates = zip(kept.tolist(), pushes.tolist(), strict=True)
        memory = accumulate(updates, lambda z, to: z * to[0] + to[1], initial=float(last[row]))
        signals[row] = list(memory)[1:]
    return signals


class Window:
    """The map from the signals around a tick to that tick's inputs.

    It reaches ``behind`` ticks back and ``ahead`` ticks on.
    """

    def __init__(self, period: float, lead: float) -> None:
        span = max(_VELOCITY_SPAN, period)
        self.behind = max(math.ceil((span - _VELOCITY_LAGS[0] - lead) / period), 2)
        self.ahead = math.ceil((span + _VELOCITY_LAGS[-1] + lead) / period)
        times = np.arange(-self.behind, self.ahead + 1) * period - lead

        def at(signal: int, lags: Array) -> Array:
            taps = np.zeros((len(lags), SIGNALS, len(times)))
            taps[:, signal] = np.maximum(1 - np.abs(lags[:, None] - times) / period, 0)
            return taps

        centre = np.zeros(1)
        steps = at(0, _VELOCITY_LAGS + span / 2) - at(0, _VELOCITY_LAGS - span / 2)
        rows = [at(0, centre) / _ANGLE_UNIT, steps / span / _SPEED_UNIT]
        for signal in range(1, SIGNALS):
            rows += [at(signal, centre), np.diff(at(signal, _DIRECTION_LAGS), axis=0)]
        linear = np.concatenate(rows).reshape(DIRECTIONS.stop, -1).T
        self._taps = np.hstack([linear, linear @ _CENTRAL])

    def inputs(self, signals: Array) -> Array:
        """One row of inputs for each tick that has a whole window in ``signals``."""
        width = self.behind + 1 + self.ahead
        ticks = signals.shape[1] - width + 1
        windows = signals[:, np.arange(ticks)[:, None] + np.arange(width)]
        inputs: Array = windows.transpose(1, 0, 2).reshape(ticks, -1) @ self._taps
        inputs[:, 0] -= MIDDLE / _ANGLE_UNIT
        inputs[:, PRODUCTS] *= inputs[:, :1]
        return inputs


def angles(inputs: Array) -> Array:
    """For each row, the angle (rad) at the window's centre."""
    return inputs[:, 0] * _ANGLE_UNIT + MIDDLE


def velocities(inputs: Array) -> tuple[Array, Array]:
    """For each row, the velocity (rad/s) and acceleration (rad/s²) at the window's centre."""
    span = _VELOCITY_LAGS[_NOW + 1 - VELOCITIES.start] - _VELOCITY_LAGS[_NOW - 1 - VELOCITIES.start]
    gained = inputs[:, _NOW + 1] - inputs[:, _NOW - 1]
    return inputs[:, _NOW] * _SPEED_UNIT, gained * _SPEED_UNIT / span


def directions(inputs: Array) -> Array:
    """For each row, the sign that friction has at the window's centre; it fades at rest."""
    return inputs[:, _SHARP]


def speeds(inputs: Array) -> tuple[Array, Array]:
    """For each row, the speed (rad/s) about the window's centre, and the highest in the window."""
    central = np.abs(inputs[:, _NOW - 1 : _NOW + 2]).mean(axis=1)
    return central * _SPEED_UNIT, np.abs(inputs[:, VELOCITIES]).max(axis=1) * _SPEED_UNIT


def friction_weights(model: ArmModel) -> Array:
    """Weights on the inputs for the command that overcomes the model's friction."""
    weights = np.zeros(INPUT_COUNT)
    weights[_SHARP], weights[_FLIP] = model.relaxation, 1 / _FLIP_SECONDS
    return weights * model.friction / model.valve_gain


@lru_cache(maxsize=4)
def inverse_weights(model: ArmModel) -> Array:
    """A bias, then weights on the inputs, for the command that the model says is needed.

    The spring may be a weight, which stops pulling back as the arm comes level, and too much air
    there would throw the arm against its stop. So its stiffness is taken to end at that angle.
    """
    # The command is a sum of the angle's derivatives; a parabola through the five velocities
    # nearest to the centre gives those above the first.
    needs = np.convolve([model.relaxation, 1], [model.spring, model.damping, model.inertia])
    needs[1] += model.compression - (1 - _STIFFNESS_SHARE) * model.spring
    near = np.abs(_VELOCITY_LAGS) < 0.07
    derivatives = np.linalg.pinv(_VELOCITY_LAGS[near, None] ** np.arange(3) / [1, 1, 2])
    weights = np.zeros(INPUT_COUNT)
    weights[0] = needs[0] * _ANGLE_UNIT
    weights[VELOCITIES][near] = needs[1:] @ derivatives * _SPEED_UNIT
    softening = _STIFFNESS_SHARE * model.spring / (_LEVEL - MIDDLE)
    weights[PRODUCTS.start] = -softening * _ANGLE_UNIT * _SPEED_UNIT / _CENTRAL[_NOW, 0]
    bias = model.relaxation * (model.load + model.spring * MIDDLE)
    return np.append(bias / model.valve_gain, weights / model.valve_gain + friction_weights(model))
