"""Broken sensors, lost air, a blocked arm and the emergency stop."""

import math
from dataclasses import replace

import pytest

from consolidation_ros.control import faults
from consolidation_ros.control.planning import move
from consolidation_ros.control.safety import Mode
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.files.motions import read_motion
from consolidation_ros.hardware.protocol import OVER_PRESSURE
from consolidation_ros.sim.device import Faults

CASES = {
    "wire to ground": (Faults(angle_wire="low"), faults.WIRE_BROKEN, 0.01),
    "wire to full scale": (Faults(angle_wire="high"), faults.WIRE_BROKEN, 0.01),
    "wire stuck": (Faults(angle_wire="stuck"), faults.ANGLE_STUCK, 0.5),
    "supply lost": (Faults(supply_lost=True), faults.SUPPLY_LOST, 0.1),
    "emergency stop": (Faults(emergency_stop=True), faults.EMERGENCY_STOP, 0.01),
}


@pytest.mark.parametrize("case", CASES)
def test_a_fault_in_mid_motion_latches_until_it_is_mended_and_enabled(arm, case):
    trouble, fault, within = CASES[case]
    task = arm.into_motion()
    arm.device.faults = trouble
    arm.assert_trips([fault], within)
    assert fault.advice in task.error
    with pytest.raises(ConsolidationError, match=fault.cause):
        arm.controller.perform(read_motion("wave"))

    retry = arm.controller.enable()
    for _ in range(30):
        arm.step()
        assert not arm.device.enabled
    assert fault.cause in retry.error

    arm.device.faults = Faults()
    arm.assert_stays_safe()
    arm.assert_recovers()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("mode", [Mode.STARTING, Mode.CALIBRATING, Mode.ACTIVE, Mode.PARKING])
def test_a_fault_is_found_in_every_driven_mode(arm, case, mode):
    trouble, fault, within = CASES[case]
    if mode in (Mode.STARTING, Mode.CALIBRATING):
        arm.wait(2)
        arm.controller.calibrate()
        arm.wait(0.5 if mode is Mode.STARTING else 10)
    else:
        arm.into_motion()
        (arm.controller.stop if mode is Mode.ACTIVE else arm.controller.disable)()
        arm.wait(3 if mode is Mode.ACTIVE else 0.2)
    assert arm.controller.mode is mode
    arm.device.faults = trouble
    arm.assert_trips([fault], within)


@pytest.mark.parametrize("rate", [30, 500])
def test_a_broken_wire_is_found_within_50_ms_at_any_rate(make_arm, rate):
    arm = make_arm(rate)
    arm.into_motion()
    arm.device.faults.angle_wire = "high"
    arm.assert_trips([faults.WIRE_BROKEN], 0.05)


@pytest.mark.parametrize(
    ("slip", "fault"), [(-25, faults.ANGLE_JUMPED), (-10, faults.BEYOND_STOP)], ids=str
)
def test_a_sensor_that_slips_on_its_shaft_is_found(arm, slip, fault):
    if fault is faults.ANGLE_JUMPED:
        arm.into_motion()
    else:
        arm.controller.enable()
    arm.misreport(lambda state: {"angle": state.angle + round(slip / 150 * 65535)})
    arm.assert_trips([fault], 0.01)


STOPPED = [faults.BLOCKED, faults.ASTRAY]


@pytest.mark.parametrize("motion", ["wave", "reach", "sway", "beckon", "point"])
def test_a_blocked_arm_is_let_go(arm, motion):
    arm.into_motion(motion)
    arm.device.faults.blocked = True
    arm.assert_trips(STOPPED, 4)
    arm.device.faults.blocked = False
    arm.wait(10)
    arm.assert_recovers()


def test_an_arm_that_is_blocked_on_its_stop_is_let_go(arm):
    arm.start()
    arm.device.faults.blocked = True
    arm.controller.perform(read_motion("wave"))
    arm.assert_trips(STOPPED, 4)


def test_an_arm_that_is_blocked_while_it_is_calibrated_is_let_go(arm):
    arm.controller.calibrate()
    arm.wait(15)
    arm.device.faults.blocked = True
    arm.assert_trips([faults.BLOCKED], 10)


def test_a_stuck_sensor_without_noise_is_found_by_the_arms_standing_still(make_arm):
    arm = make_arm(angle_noise=0.0)
    arm.into_motion()
    arm.device.faults.angle_wire = "stuck"
    arm.assert_trips(STOPPED, 4)


def test_an_arm_that_is_dragged_away_is_let_go(arm):
    arm.into_motion()
    arm.controller.stop()
    arm.wait(2)
    arm.controller.settings = replace(arm.controller.settings, max_tracking_error=0.2)
    start = arm.device.angle
    arm.device.guide(lambda seconds: start - 0.3 * seconds)
    arm.assert_trips([faults.ASTRAY], 2)


def test_an_arm_that_is_pushed_past_its_limit_is_let_go(arm):
    arm.start()
    here, goal = arm.controller.desired()[0], math.radians(25)
    arm.run(arm.controller.follow(move(here, goal, 0.5, arm.rig)))
    arm.wait(2)
    start = arm.device.angle
    arm.device.guide(lambda seconds: start - 1.5 * seconds)
    arm.assert_trips([faults.BEYOND_LIMIT], 1)


def test_an_arm_that_is_thrown_is_let_go(arm):
    arm.into_motion()
    start = arm.device.angle
    arm.device.guide(lambda seconds: start - math.radians(600) * seconds)
    arm.assert_trips([faults.TOO_FAST], 0.05)


@pytest.mark.parametrize("report", [{"pressure_b": 50_000}, {"status": OVER_PRESSURE}], ids=str)
def test_too_much_pressure_is_a_fault(arm, report):
    arm.into_motion()
    arm.misreport(lambda state: report)
    arm.assert_trips([faults.OVER_PRESSURE], 0.01)


@pytest.mark.parametrize("make_arm", ["android"], indirect=True)
def test_a_regulators_empty_chamber_is_a_fault(arm):
    arm.into_motion()
    arm.misreport(lambda state: {"pressure_a": 0})
    arm.assert_trips([faults.NO_PRESSURE], 1.1)


@pytest.mark.parametrize("sensor", ["pressure_a", "pressure_b"])
def test_a_pressure_sensors_broken_wire_is_found_at_once(arm, sensor):
    arm.into_motion()
    arm.misreport(lambda _: {sensor: 0})
    arm.assert_trips([faults.NO_PRESSURE], 0.02)


@pytest.mark.parametrize("share", [0.5, 0.9, 1.3])
def test_a_pressure_sensor_that_reads_wrong_does_not_throw_a_held_arm(arm, share):
    arm.learn(read_motion("wave"))
    held = arm.wait(3)[-1]
    arm.misreport(lambda state: {"pressure_a": round(state.pressure_a * share)})
    assert max(abs(angle - held) for angle in arm.wait(15)) < 10
