"""The arm changes and one skill is learned again: how well all the skills come back."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from consolidation_ros.arrays import rms
from consolidation_ros.bench.curriculum import PLANTS, begin, score, teach
from consolidation_ros.bench.figures import Figures, mean_rows
from consolidation_ros.bench.rows import Row
from consolidation_ros.progress import Progress
from consolidation_ros.sim.plant import Plant, load_plant

SKILLS = 5
CHANGES = {
    "heavier": {"mass_scale": 1.5},
    "worn": {"friction_scale": 1.5},
    "low-supply": {"supply_scale": 0.8},
}


def recovery(plant: Plant, change: Mapping[str, float], seed: int) -> Figures:
    """The skills' errors against their old ones, after the change and the first one's relearning.

    A changed arm may track worse however it is taught; ``all_relearned_ratio`` shows by how much.
    """
    session, motions = begin(plant, SKILLS, seed)
    for motion in motions:
        teach(session, motion, "default")
    old = score(plant, session.memory, motions, seed)
    changed = plant.changed(change)
    session.device.change(changed)
    stale = score(changed, session.memory, motions, seed)
    noticed = session.learn(motions[0]).arm_changed
    relearned = score(changed, session.memory, motions, seed)
    for motion in motions[1:]:
        session.learn(motion)
    return {
        "noticed": noticed,
        "stale_ratio": float(np.max(stale / old)),
        "worst_ratio": float(np.max(relearned / old)),
        "overall_ratio": rms(relearned) / rms(old),
        "all_relearned_ratio": float(np.max(score(changed, session.memory, motions, seed) / old)),
        "mse": rms(relearned) ** 2,
    }


def recovery_rows(plant: Plant, change: str, seeds: Sequence[int]) -> Iterator[Row]:
    """Means over the seeds, and the worst of them."""
    case, runs = f"{plant.name}-{change}", [recovery(plant, CHANGES[change], n) for n in seeds]
    yield from mean_rows(case, "default", runs)
    yield Row(case, "default", "worst_seed_ratio", max(run["worst_ratio"] for run in runs))


def measure(seeds: Sequence[int], progress: Progress) -> Iterator[Row]:
    """Every change on both plants."""
    for plant in map(load_plant, PLANTS):
        for change in CHANGES:
            progress(f"{plant.name}: {change}")
            yield from recovery_rows(plant, change, seeds)
