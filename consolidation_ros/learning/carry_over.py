"""Carries what one lesson shows of a changed arm over to the skills that were not practised."""

from dataclasses import replace

import numpy as np

from consolidation_ros.air import ATMOSPHERE
from consolidation_ros.arrays import Array, rms
from consolidation_ros.learning.calibration import ArmModel, Calibration
from consolidation_ros.learning.chambers import valve_gain
from consolidation_ros.learning.change import Forces, fit_forces, force_change, supply
from consolidation_ros.learning.inputs import angles, inverse_weights, velocities
from consolidation_ros.learning.lesson import Lesson
from consolidation_ros.learning.memory import Memory
from consolidation_ros.learning.net import CascadeNet
from consolidation_ros.learning.signature import complete, telling

OLD_ROWS = 3000  # pseudo-inputs that stand for the old skills
# The cost of correcting where the old skills live, against that of missing the lesson. With less,
# one motion's quirks spread to the others; with more, they keep more of the old arm.
CAUTION_ON_MODEL, CAUTION_ON_GAIN, CAUTION_ON_INPUTS = 0.3, 1.0, 40.0
CAUTION_ON_GAIN_ALONE = 0.1  # where no force has changed, an offset or a gain is the likely cause
LOAD_DOUBT = 3e3  # Pa. A smaller load may be the fit's own error, and is not blamed for a leak.
# With measured chambers the command is right to a few percent. What the lesson adds is then taken
# for that motion's own quirk, up to this share of its tracking error.
QUIRK = 1.0
_RIDGE = 0.1


def carry_over(
    net: CascadeNet, memory: Memory, lesson: Lesson, rng: np.random.Generator
) -> CascadeNet:
    """The memory's net, corrected for all skills.

    One motion cannot tell all the net's weights apart, so the correction has few. First comes the
    command for the change in the balance of forces. What the lesson's targets still show is put
    down to air that leaks under the added load, then to the size of that command, to a gain, and
    last to a linear term.
    """
    old_inputs = memory.pseudo_inputs(OLD_ROWS, rng)
    old, new = net.features(old_inputs), net.features(lesson.inputs)
    output, shapes, quirk = net.output, [], 0.0
    if wanted := _predicted(memory, lesson, old_inputs):
        gram = old.T @ old + _RIDGE * np.eye(len(output))
        correction, load = np.linalg.solve(gram, old.T @ np.transpose(wanted)).T
        output = output + correction
        doubt = (LOAD_DOUBT / max(rms(wanted[1]), 1.0)) ** 2
        shapes = [(load[None], doubt), (correction[None], CAUTION_ON_MODEL)]
        quirk = QUIRK * lesson.error if len(lesson.chambers) and complete(memory.signature) else 0.0

    felt = _felt(np.column_stack([new, lesson.targets]), memory.calibration)
    new, targets = felt[:, :-1], felt[:, -1]
    linear = np.eye(1 + net.inputs, len(output))
    for directions, caution in (
        *shapes,
        (np.array([linear[0], output]), CAUTION_ON_GAIN if shapes else CAUTION_ON_GAIN_ALONE),
        (linear, CAUTION_ON_INPUTS),
    ):
        here, there = new @ directions.T, old @ directions.T
        moments = here.T @ here / len(here) + caution * there.T @ there / len(there)
        pull = here.T @ (targets - new @ output) / len(here)
        step = np.linalg.lstsq(moments, pull, rcond=1e-8)[0] @ directions
        size = max(lesson.gain * rms(new @ step), 1e-12)
        output = output + step * max(1 - (quirk / size) ** 2, 0)
    return replace(net, output=output)


def _felt(commands: Array, calibration: Calibration | None) -> Array:
    """Columns of commands, a row a tick, smoothed as the closed loop smooths them."""
    if calibration is None:
        return commands
    response = calibration.impulse_response / calibration.gain
    padded = np.pad(commands, ((len(response) - 1, 0), (0, 0)), "edge")
    return np.column_stack([np.convolve(column, response, "valid") for column in padded.T])


def _predicted(memory: Memory, lesson: Lesson, inputs: Array) -> tuple[Array, Array] | None:
    """What physics adds to the command, and the added load (Pa); None where it has no answer."""
    known, new = memory.signature, lesson.signature
    if memory.calibration is None or not telling(known, new):
        return None
    model, angle = memory.calibration.model, angles(inputs)
    if not len(lesson.chambers):
        change = force_change(known, new)
        return change and (_command(model, change, inputs), change.load(angle))
    # Thinner air is a softer spring, so it takes more of it to build each of the old forces too.
    forces, change = fit_forces(known, new)
    thinner = 1 - (supply(new) + ATMOSPHERE) / (supply(known) + ATMOSPHERE)
    command = _command(model, change, inputs) + thinner * _command(model, forces, inputs)
    return command * model.valve_gain / valve_gain(lesson.chambers, angle), change.load(angle)


def _command(model: ArmModel, forces: Forces, inputs: Array) -> Array:
    """The command (n,) that forces take, by the calibrated model."""

    def per_unit(name: str) -> Array:
        raised = replace(model, **{name: getattr(model, name) + 1.0})
        weights = inverse_weights(raised) - inverse_weights(model)
        return np.asarray(weights[0] + inputs @ weights[1:])

    angle, (velocity, _) = angles(inputs), velocities(inputs)
    rate = forces.stiffness(angle) * velocity + model.relaxation * forces.load(angle)
    return np.asarray(
        rate / model.valve_gain
        + forces.inertia * per_unit("inertia")
        + forces.damping * per_unit("damping")
        + (forces.friction + forces.friction_slope * angle) * per_unit("friction")
    )
