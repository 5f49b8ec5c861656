from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidation_ros.learning.change import combined, describe_change, force_change
from consolidation_ros.learning.signature import Term, migrated, signature
from consolidation_ros.tick import Tick

PERIOD = 0.01
TIME = np.arange(0, 60, PERIOD)
CALIBRATION = SimpleNamespace(period=PERIOD, model=SimpleNamespace(noise=0.0))
ANGLES = np.array([0.2, 1.0, 1.8])


def seen(middle, swing, mass=1.0, supply=5e5, pace=1.0, noise=0.0, rod=0.0, seconds=60):
    """The signature of two sines about ``middle`` on an arm whose forces are known."""
    rng, time = np.random.default_rng(0), TIME[: round(seconds / PERIOD)]
    angle = middle + swing * (np.sin(3 * pace * time) + 0.5 * np.sin(7 * pace * time))
    velocity = np.gradient(angle, time)
    mean = 0.7 * supply - 2e4 * angle + 1e4 * np.sin(0.7 * time + middle)
    force = mass * (2e3 * np.gradient(velocity, time) + 9e4 * np.sin(angle)) - rod * mean
    force += 1e4 * (velocity + np.sign(velocity)) + rng.normal(0, 1e3, len(time))
    sensed = angle + rng.normal(0, noise, len(time))
    a, b = mean + force / 2, mean - force / 2
    tick = Tick(time, position=sensed, pressure_a=a, pressure_b=b, supply=supply)
    return signature(np.column_stack(np.broadcast_arrays(*tick)), CALIBRATION)


def format_1(sums):
    return sums.reshape(len(Term), -1)[:9, :9].ravel()


@pytest.mark.parametrize("rod", [0.0, 0.17])
def test_a_narrow_motion_tells_the_added_weight_at_angles_that_it_never_reached(rod):
    change = force_change(seen(1.0, 0.5, rod=rod), seen(1.1, 0.12, mass=1.5, rod=rod))
    assert change.load(ANGLES) == pytest.approx(4.5e4 * np.sin(ANGLES), abs=1e3)
    assert change.inertia == pytest.approx(1e3, rel=0.05)
    assert change.friction == change.damping == 0


def test_a_wide_motion_tells_the_weight_added_since_a_narrow_one():
    change = force_change(seen(0.6, 0.12), seen(1.0, 0.5, mass=1.5))
    assert change.load(ANGLES) == pytest.approx(4.5e4 * np.sin(ANGLES), abs=2e3)


def test_sensor_noise_does_not_hide_the_inertia_of_a_slow_motion():
    change = force_change(seen(1.0, 0.5, noise=1e-3), seen(1.0, 0.3, 1.5, pace=0.6, noise=1e-3))
    assert change.inertia == pytest.approx(1e3, rel=0.15)


def test_a_record_that_starts_in_motion_shows_no_jolt_at_its_ends():
    sums = seen(1.0, 0.5, seconds=4).reshape(len(Term), -1)
    assert sums[0, 0] / sums[Term.ONE, Term.ONE] < (4.5**2 + 12.25**2) / 2 * 1.1


def test_another_supply_alone_changes_no_force():
    known, new = seen(1.0, 0.5, rod=0.17), seen(1.1, 0.12, supply=4e5, rod=0.17)
    assert force_change(known, new) is None
    assert "supply is 80%" in describe_change(known, new)


@given(st.floats(0.5, 1.5), st.floats(0.0, 0.3), st.floats(0.05, 1.5), st.floats(0.05, 20))
def test_no_motion_on_the_same_arm_is_taken_for_a_change(middle, swing, pace, seconds):
    new = seen(middle, swing, pace=pace, noise=1e-3, seconds=seconds)
    assert describe_change(seen(1.0, 0.5, noise=1e-3), new) is None


def test_a_signature_of_format_1_tells_a_change():
    known = migrated(format_1(seen(1.0, 0.5)), CALIBRATION)
    assert describe_change(known, seen(1.2, 0.3)) is None
    change = force_change(known, seen(1.1, 0.3, mass=1.5))
    assert change.load(ANGLES) == pytest.approx(4.5e4 * np.sin(ANGLES), abs=4e3)
    assert change.inertia == pytest.approx(1e3, rel=0.1)


def test_a_signature_of_format_1_gives_way_to_the_first_lesson_that_tells_enough():
    known, lesson = migrated(format_1(seen(1.0, 0.5)), CALIBRATION), seen(0.8, 0.2)
    assert combined(known, seen(0.8, 0.2, seconds=1)) is known
    assert combined(known, lesson) is lesson
