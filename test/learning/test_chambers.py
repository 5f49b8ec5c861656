from functools import cache

import numpy as np
import pytest

from consolidation_ros.files.motions import read_motion
from consolidation_ros.learning.chambers import fit_chambers, valve_gain
from consolidation_ros.sim.plant import load_plant
from consolidation_ros.sim.session import Session
from consolidation_ros.tick import Tick

ANGLES = np.radians([15, 60, 105])


@cache
def waved(period=0.01, **overrides):
    session = Session(load_plant("cylinder", overrides), seed=3, period=period)
    session.start()
    runs = [session.run(session.controller.perform(read_motion("wave"))) for _ in range(3)]
    return runs, session.memory.calibration, session.device.plant


def true_gain(plant):
    a = plant.dead_volume + plant.displacement_a * ANGLES
    b = plant.dead_volume + plant.displacement_b * (plant.upper_stop - ANGLES)
    flow = plant.conductance * 0.755 * (plant.supply + 101e3)
    return plant.polytropic_index * 100e3 * flow * (1 / a + 1 / b)


@pytest.mark.parametrize(
    "arm",
    [
        {},
        {"dead_volume": 1e-5, "conductance": 8e-10},
        {"dead_volume": 6e-5, "deadband": 0.15, "dead_time": 0.2},
        {"polytropic_index": 1.35, "supply": 4e5, "period": 0.02},
    ],
)
def test_one_motion_tells_the_valve_gain_over_the_whole_range(arm):
    runs, calibration, plant = waved(**arm)
    found = valve_gain(fit_chambers(runs, calibration), ANGLES)
    assert found == pytest.approx(true_gain(plant), rel=0.1)


def test_lost_ticks_and_pauses_cost_little():
    runs, calibration, plant = waved()
    rng = np.random.default_rng(0)
    holed = [run[50:][rng.random(len(run) - 50) > 0.03] for run in runs]
    found = valve_gain(fit_chambers(holed, calibration), ANGLES)
    assert found == pytest.approx(true_gain(plant), rel=0.1)


@pytest.mark.parametrize("dead", ["pressure_a", "pressure_b", "command_a", "position"])
def test_a_record_that_shows_no_chamber_gives_none(dead):
    runs, calibration, _ = waved()
    rows = np.concatenate(runs)
    rows[:, Tick._fields.index(dead)] = 0.0
    assert len(fit_chambers([rows], calibration)) == 0
