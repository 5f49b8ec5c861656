import math

import numpy as np
import pytest

from consolidation_ros.files.motions import read_motion
from consolidation_ros.sim.plant import load_plant
from consolidation_ros.sim.session import Session

WAVE = read_motion("wave")


def offsets(session, seconds):
    rows = []
    for _ in range(round(seconds / session.controller.period)):
        rows.append(session.step().reference - session.device.angle)
    assert session.controller.fault is None
    return np.degrees(rows)


@pytest.mark.parametrize(
    ("push", "seconds"), [(10, 1.5), (-20, 1.5), (20, 4.0), (7, 20), (2.5, 20)]
)
def test_an_arm_that_a_hand_holds_off_its_place_is_not_thrown_when_let_go(
    calibrated, push, seconds
):
    calibrated.learn(WAVE)
    offsets(calibrated, 3)
    start, way = calibrated.device.angle, math.radians(push)
    calibrated.device.guide(lambda t: start + way * math.sin(math.pi / 2 * min(t, 1)) ** 2)
    offsets(calibrated, seconds)
    calibrated.device.guide(None)
    assert (np.sign(push) * offsets(calibrated, 18)).max() < 18 + 0.5 * abs(push)
    assert np.abs(offsets(calibrated, 2)).max() < 2


def test_a_motion_that_starts_under_a_hand_does_not_release_a_stored_push(calibrated):
    calibrated.learn(WAVE)
    offsets(calibrated, 3)
    start = calibrated.device.angle
    calibrated.device.guide(lambda t: start - math.radians(7) * min(t, 1))
    offsets(calibrated, 30)
    calibrated.controller.disable()
    offsets(calibrated, 0.4)
    calibrated.device.guide(None)
    assert offsets(calibrated, 1).min() > -25


@pytest.mark.parametrize("plant", ["android", "android-rough", "cylinder"])
@pytest.mark.parametrize("change", [{"mass_scale": 2.2}, {"mass_scale": 2, "friction_scale": 1.5}])
def test_a_load_that_is_dropped_on_a_held_arm_is_lifted_back(plant, change):
    session = Session(load_plant(plant))
    session.learn(WAVE)
    offsets(session, 3)
    session.device.change(session.device.plant.changed(change))
    assert abs(offsets(session, 10)[-1]) < 3.2
