"""Sound arms, however unlike the presets, must never trip a check."""

import math
from dataclasses import replace

import pytest

from consolidation_ros.control.conditioning import fit_motion
from consolidation_ros.control.safety import Mode
from consolidation_ros.files.motions import read_motion
from consolidation_ros.hardware.rig import load_rig, save_rig
from consolidation_ros.learning.practice import PracticeSettings
from consolidation_ros.sim.plant import load_plant
from consolidation_ros.sim.session import Session


@pytest.mark.parametrize(
    "arm_options",
    [
        {"rate": 30, "dead_time": 0.3},
        {"rate": 500},
        {"dead_time": 0.03, "friction_scale": 2.0},
        {"mass_scale": 2.0, "supply_scale": 0.8},
        {"spring": 2.5},
        {"angle_noise": 0.0},
        {"angle_noise": 0.0002},
    ],
    ids=str,
)
def test_feedback_alone_plays_holds_parks_and_starts_again(make_arm, arm_options):
    arm = make_arm(**arm_options)
    arm.play(read_motion("wave"))
    arm.wait(6000 * arm.device.period)
    assert arm.controller.fault is None
    arm.play(read_motion("reach"))
    arm.run(arm.controller.disable())
    assert arm.controller.mode is Mode.DISABLED
    arm.assert_recovers()


@pytest.mark.parametrize("name", ["android", "cylinder"])
def test_a_cautious_speed_limit_leaves_room_for_stick_and_slip(name, tmp_path):
    rig = replace(load_rig(name), max_speed=math.radians(30))
    save_rig(rig, tmp_path / "slow.yaml")
    session = Session(replace(load_plant(name), rig=str(tmp_path / "slow.yaml")), seed=2)
    session.practise(fit_motion(read_motion("sway"), rig))
    assert session.controller.mode is Mode.ACTIVE


@pytest.mark.parametrize(("mass", "dead_time"), [(2.0, 0.11), (2.0, 0.3), (2.5, 0.2)])
def test_a_heavy_arms_first_practice_stays_inside_the_limits(make_arm, mass, dead_time):
    arm = make_arm(mass_scale=mass, dead_time=dead_time)
    angles, step = [], arm.step
    arm.step = lambda: (step(), angles.append(arm.device.angle))[0]
    arm.practice_settings = PracticeSettings(longest_practice=1.0)
    arm.practise(read_motion("reach"))
    assert max(angles) < arm.rig.upper_limit
