"""Teaches a simulated arm motion after motion, and scores what it has kept."""

from collections.abc import Sequence

import numpy as np

from consolidation_ros.arrays import Array, rms
from consolidation_ros.bench.skills import varied_motions
from consolidation_ros.learning.consolidation import (
    ConsolidationSettings,
    Outcome,
    Rejected,
    consolidate,
)
from consolidation_ros.learning.memory import Memory
from consolidation_ros.motion import Motion
from consolidation_ros.sim.plant import Plant
from consolidation_ros.sim.session import Session

PLANTS = ("android", "cylinder")
# Of each motion, after one that settles the feedback. One play's error varies by about 15 %, so
# with few plays the worst of many ratios measures chance.
SCORED_PLAYS = 8
# The baselines have no gate, as what they forget is being measured, and may grow far larger.
NO_GATE = ConsolidationSettings(max_units=200, max_drift=100.0, max_residual=100.0, max_error=100.0)


def score(plant: Plant, memory: Memory, motions: Sequence[Motion], seed: int) -> Array:
    """Each motion's RMSE (rad), on a twin of the arm whose noise is the same at every call."""
    errors = []
    for motion in motions:
        twin = Session(plant, seed + 1)
        twin.adopt(memory)
        errors.append(rms(np.array([twin.play(motion).rmse for _ in range(1 + SCORED_PLAYS)][1:])))
    return np.array(errors)


def teach(session: Session, motion: Motion, method: str) -> Outcome:
    """Practise and consolidate; a lesson that the gate refuses leaves the memory as it was."""
    settings = ConsolidationSettings() if method == "default" else NO_GATE
    lesson = session.practise(motion)
    try:
        outcome = consolidate(session.memory, lesson, session.rng, settings, method)
    except Rejected:
        outcome = Outcome(session.memory, 0.0, {})
    session.adopt(outcome.memory)
    session.controller.set_short_term(None)
    return outcome


def begin(plant: Plant, skills: int, seed: int) -> tuple[Session, list[Motion]]:
    session = Session(plant, seed)
    session.start()
    return session, varied_motions(skills, session.rig, np.random.default_rng(seed))
