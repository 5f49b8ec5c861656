import numpy as np
import pytest

from consolidation_ros.learning import inputs
from consolidation_ros.learning.calibration import ArmModel

MODEL = ArmModel(0.1, 0.0, 5e6, 12.0, 4e5, 500.0, 2e4, 0.0, 1e4, 5e3, 1e-3)


def inputs_of(angle, period, lead=0.1):
    """Times, and the inputs at them, for six seconds of ``angle(time)``."""
    window, time = inputs.Window(period, lead), np.arange(0, 6, period)
    signals = inputs.extend_signals(np.array([angle(0.0), 0, 0]), angle(time), period)
    return time[window.behind : -window.ahead], window.inputs(signals)


@pytest.mark.parametrize("period", [1 / 30, 0.01, 0.002])
def test_the_inverse_weights_give_the_command_that_the_model_needs(period):
    time, rows = inputs_of(lambda t: 1 + 0.5 * np.sin(4 * t), period)
    s, m = 4j, MODEL
    needs = (s + m.relaxation) * (m.inertia * s * s + m.damping * s + m.spring)
    needs += (m.compression - m.spring) * s
    swing = (0.5 * needs * np.exp(s * (time + 0.1))).imag
    # The spring counts as a weight that comes level at 87°, and for 0.8 of itself at 60°.
    angle, velocity = 1 + 0.5 * np.sin(4 * (time + 0.1)), 2 * np.cos(4 * (time + 0.1))
    swing += 0.8 * m.spring * (87 - np.degrees(angle)) / 27 * velocity
    expected = (swing + m.relaxation * (m.load + m.spring)) / m.valve_gain
    weights = inputs.inverse_weights(MODEL)
    np.testing.assert_allclose(weights[0] + rows @ weights[1:], expected, atol=0.003)


@pytest.mark.parametrize("period", [1 / 30, 0.002])
def test_direction_flips_ahead_of_a_reversal_and_fades_at_rest(period):
    time, rows = inputs_of(lambda t: np.interp(t, [0, 1, 2], [0.5, 1.0, 0.5]), period)
    direction = np.interp([0.8, 1.0, 2.9], time, rows[:, inputs.DIRECTIONS.start])
    np.testing.assert_allclose(direction, [1, -1, -np.exp(-1)], atol=0.04)
