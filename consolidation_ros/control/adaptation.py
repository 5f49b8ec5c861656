"""Fits the feedback to an arm whose load has changed, without another calibration."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from consolidation_ros.control.identification import design
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.learning.change import force_change, misfit
from consolidation_ros.learning.inputs import MIDDLE
from consolidation_ros.learning.memory import Memory

# One motion tells the inertia only roughly, so it is believed within these factors.
_LIGHTEST, _HEAVIEST = 0.4, 2.5
# Of the way to the dither that suits the new inertia. Slow motions want all of it, but the friction
# that quick ones have learned holds for the old amplitude.
_DITHER_SHARE = 0.5


def adapted(before: Memory, after: Memory) -> Memory:
    """``after``, retuned for the weight that the arm has gained or lost since ``before``.

    A calibration that was made since the change fits better as it is, and stays.
    """
    calibration, change = after.calibration, force_change(before.signature, after.signature)
    if calibration is None or change is None:
        return after
    old = calibration.model
    inertia = min(
        max(old.inertia + change.inertia, _LIGHTEST * old.inertia), _HEAVIEST * old.inertia
    )
    middle = np.array(MIDDLE)
    level, slope = float(change.load(middle)), float(change.stiffness(middle))
    spring = max(old.spring + slope, min(old.spring, inertia))
    load = old.load + level - (spring - old.spring) * MIDDLE
    model = replace(old, inertia=inertia, spring=spring, load=load)
    if misfit(model, after.signature) < misfit(old, after.signature):
        with suppress(ConsolidationError):  # the feedback that has just served the practice stays
            flow_valve = after.rig["valves"] == "flow"
            tuned = design(model, calibration.period, flow_valve, calibration)
            dither = calibration.dither + _DITHER_SHARE * (tuned.dither - calibration.dither)
            calibration = replace(tuned, dither=dither)
    return replace(after, calibration=calibration)
