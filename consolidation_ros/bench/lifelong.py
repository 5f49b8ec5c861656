"""Many skills, one after another, on the simulated arms: forgetting, growth, time and size."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from consolidation_ros.arrays import rms
from consolidation_ros.bench.curriculum import PLANTS, begin, score, teach
from consolidation_ros.bench.figures import Figures, mean_rows
from consolidation_ros.bench.recovery import recovery_rows
from consolidation_ros.bench.rows import Row
from consolidation_ros.learning.consolidation import (
    Outcome,
)
from consolidation_ros.learning.practice import PracticeSettings
from consolidation_ros.learning.rehearsal import strategy
from consolidation_ros.progress import Progress
from consolidation_ros.sim.plant import Plant, load_plant

CHANGE_SEEDS = 5


def _size(outcome: Outcome) -> Figures:
    memory = outcome.memory
    return {
        "skills": len(memory.skills),
        "units": memory.units,
        "seconds": outcome.seconds,
        "bytes": len(memory.to_bytes()),
    }


def forgetting(plant: Plant, method: str, skills: int, seed: int) -> Figures:
    """Errors after the last skill, and their ratios to the errors just after learning."""
    session, motions = begin(plant, skills, seed)
    watched = skills if method == "default" else 3
    fresh: list[float] = []
    for motion in motions:
        outcome = teach(session, motion, method)
        if len(fresh) < watched:
            fresh.extend(score(plant, session.memory, [motion], seed))
    final = score(plant, session.memory, motions, seed)
    figures = {
        "mse": rms(final) ** 2,
        "rmse_degrees": math.degrees(rms(final)),
        "first_three_ratio": rms(final[:3]) / rms(np.array(fresh[:3])),
    }
    if method == "default":
        figures["worst_ratio"] = float(np.max(final / fresh))
    return figures | _size(outcome)


def scaling(plant: Plant, skills: int, seed: int, progress: Progress) -> Figures:
    """Time and size after very many skills, each practised as briefly as the learner allows."""
    session, motions = begin(plant, skills, seed)
    session.practice_settings = PracticeSettings(longest_practice=1.0)
    for done, motion in enumerate(motions):
        if done % 50 == 0:
            progress(f"{plant.name}: {done} of {skills} skills")
        outcome = teach(session, motion, "default")
    first = rms(score(plant, session.memory, motions[:50], seed))
    return {"mse": first**2, "rmse_degrees": math.degrees(first)} | _size(outcome)


def measure(
    methods: Sequence[str], skills: int, many: int, seed: int, progress: Progress
) -> Iterator[Row]:
    """All three experiments. ``mse`` is in rad², and ``seconds`` is the last consolidation's."""
    for method in methods:
        strategy(method)
    for plant in map(load_plant, PLANTS):
        for method in methods:
            progress(f"{plant.name}: {skills} skills with {method}")
            yield from mean_rows(plant.name, method, [forgetting(plant, method, skills, seed)])
        progress(f"{plant.name}: half as much mass again")
        yield from recovery_rows(plant, "heavier", range(seed, seed + CHANGE_SEEDS))
    plant = load_plant(PLANTS[0])
    yield from mean_rows(f"{plant.name}-{many}", "default", [scaling(plant, many, seed, progress)])
