import numpy as np
import pytest

from consolidation_ros.bench import fann, lifelong, recovery, regression, spirals
from consolidation_ros.bench.functions import FUNCTIONS
from consolidation_ros.bench.skills import varied_motions
from consolidation_ros.control.conditioning import check_motion
from consolidation_ros.hardware.rig import load_rig
from consolidation_ros.progress import silent
from consolidation_ros.sim.plant import load_plant

TABLE1 = FUNCTIONS["table1"]


def test_table1_has_the_papers_data():
    (first, _), (second, targets) = TABLE1.tasks(np.random.default_rng(0))
    assert (len(first), len(second)) == (130, 70)
    assert -2 <= first.min() < first.max() <= 0.5 <= second.min() < second.max() <= 2
    assert np.std(targets - np.sin(2 * second[:, 0])) == pytest.approx(0.16, rel=0.25)


@pytest.mark.parametrize("method", sorted(set(regression.METHODS) - {"none"}))
def test_each_method_learns_table1_to_below_twice_the_noise(method):
    if method == "fann" and not fann.available():
        pytest.skip(fann.ABSENT)
    figures = regression.METHODS[method](TABLE1, TABLE1.tasks(np.random.default_rng(0)), 0)
    assert figures["mse"] < 2 * TABLE1.noise**2


def test_the_spirals_are_solved():
    solved = {row.method: row.value for row in spirals.measure(1, silent) if row.metric == "solved"}
    assert spirals.POINTS.shape == (194, 2)
    assert solved["default"] == solved.get("fann", 1) == 1


def test_varied_motions_differ_and_fit_the_rig():
    rig = load_rig("android")
    motions = varied_motions(50, rig, np.random.default_rng(0))
    for motion in motions:
        check_motion(motion, rig)
    assert len({motion.name for motion in motions}) == 50
    assert np.ptp([np.ptp(motion.position) for motion in motions]) > 0.9


def test_rehearsal_keeps_skills_on_the_simulated_arm():
    figures = lifelong.forgetting(load_plant("android"), "default", 5, seed=1)
    assert figures["skills"] == 5
    assert figures["first_three_ratio"] < 1.25


@pytest.mark.parametrize(
    ("plant", "change", "seed"),
    [("android", "heavier", 24), ("cylinder", "heavier", 17), ("cylinder", "low-supply", 12)],
)
def test_one_slow_skill_relearned_brings_all_back_on_a_changed_arm(plant, change, seed):
    figures = recovery.recovery(load_plant(plant), recovery.CHANGES[change], seed)
    assert figures["noticed"]
    assert figures["worst_ratio"] < 1.5 < figures["stale_ratio"]
