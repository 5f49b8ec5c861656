"""Notices that the arm is no longer the one that its skills were learned on.

Tracking error is a poor sign of that, since it varies from run to run almost as much. The balance
of forces is a good one, so the signatures of two motions are compared.
"""

import math
from typing import NamedTuple

import numpy as np

from consolidation_ros.arrays import Array
from consolidation_ros.learning.calibration import ArmModel
from consolidation_ros.learning.signature import (
    Term,
    alike,
    complete,
    means,
    solve,
    telling,
    unexplained,
)

# A change is a shift in force beyond this multiple of what drift and noise leave unexplained,
# which is higher where the known signature lacks terms,
_FORCE_SHIFT, _INCOMPLETE_SHIFT = 2.5, 3.0
# or in supply beyond this share.
_SUPPLY_SHIFT = 0.1
# Holds the measured change to zero where the old motions went and the new one did not.
_RESTRAINT = 0.0003
# The friction terms fit roughly, so two motions differ in them by up to this share on one arm.
_FRICTION_SHIFT = 0.3
_FRICTION = [Term.VELOCITY, Term.DIRECTION, Term.DIRECTION_BY_ANGLE]
# The terms that a change is fitted to, then the rest of the balance, in the order of Forces.
_CHANGING = [Term.ACCELERATION, *_FRICTION, Term.SINE, Term.COSINE]
_BALANCE = [*_CHANGING, Term.ANGLE, Term.ONE, Term.MEAN_PRESSURE, Term.CREEP]


class Forces(NamedTuple):
    """Forces, or what each has gained, as pressure differences: Pa, with angles in rad."""

    inertia: float
    damping: float
    friction: float
    friction_slope: float
    sine: float
    cosine: float
    spring: float = 0.0

    def load(self, angle: Array) -> Array:
        """The weight's and the spring's at each angle."""
        weight = self.sine * np.sin(angle) + self.cosine * np.cos(angle)
        return np.asarray(weight + self.spring * angle)

    def stiffness(self, angle: Array) -> Array:
        """The slope of :meth:`load`."""
        return np.asarray(self.sine * np.cos(angle) - self.cosine * np.sin(angle) + self.spring)


def _unexplained(moments: Array) -> float:
    return unexplained(moments, Term.FORCE, _BALANCE)


def shift(known: Array, new: Array) -> float:
    """The rms force (Pa) that one balance cannot explain and two can, or zero if it is not plain.

    Where the two motions have nothing in common, no shift is found.
    """
    before, after = means(known), means(alike(known, new))
    apart = (_unexplained(before) + _unexplained(after)) / 2
    force = 2 * math.sqrt(max(_unexplained((before + after) / 2) - apart, 0))
    plain = _FORCE_SHIFT if complete(known) else _INCOMPLETE_SHIFT
    return force if force > plain * math.sqrt(max(apart, 0)) else 0.0


def supply(seen: Array) -> float:
    """The mean supply (Pa) of a signature."""
    return float(means(seen)[Term.ONE, Term.SUPPLY])


def fit_forces(known: Array, new: Array) -> tuple[Forces, Forces]:
    """The old forces and their growth, in one fit to both signatures.

    A weight's torque is a sinusoid of the angle. Its level and slope where the new motion went
    therefore tell it everywhere, which a free parabola's would not.
    """
    before, after = means(known), means(alike(known, new))
    shared = np.eye(len(Term))[_BALANCE]
    added = shared[: len(_CHANGING)]
    old, now = np.vstack([shared, 0 * added]), np.vstack([shared, added])
    moments = old @ before @ old.T + now @ after @ now.T
    moments += _RESTRAINT * (now - old) @ before @ (now - old).T
    weights = solve(moments, old @ before[Term.FORCE] + now @ after[Term.FORCE])
    growth, size = weights[len(shared) :], before[np.ix_(_FRICTION, _FRICTION)]
    moved, friction = growth[1:4], weights[1:4]
    if moved @ size @ moved < _FRICTION_SHIFT**2 * (friction @ size @ friction):
        growth[1:4] = 0
    return Forces(*weights[: len(Forces._fields)].tolist()), Forces(*growth.tolist())


def force_change(known: Array, new: Array) -> Forces | None:
    """How much the forces have grown; None if they have not plainly changed."""
    return fit_forces(known, new)[1] if telling(known, new) and shift(known, new) else None


def misfit(model: ArmModel, seen: Array) -> float:
    """The rms force (Pa) by which a model's balance misses the motions of a signature."""
    weights = np.zeros(len(Term))
    weights[:5] = model.inertia, model.damping, model.friction, model.spring, model.load
    weights[Term.FORCE] = -1
    return math.sqrt(weights @ means(seen) @ weights)


def combined(known: Array, new: Array) -> Array:
    """The signature to keep: both together, unless the arm has changed or one is of no use."""
    if not complete(known):
        return new if telling(new) or not telling(known) else known
    return new if describe_change(known, new) else known + new


def describe_change(known: Array, new: Array) -> str | None:
    """How the arm of the ``new`` signature differs from the ``known`` one, if it plainly does."""
    if not telling(known, new):
        return None
    if abs((share := supply(new) / supply(known)) - 1) > _SUPPLY_SHIFT:
        return f"the supply is {share:.0%} of what the skills were learned with"
    if force := shift(known, new):
        return (
            f"motions take {force / 1e3:.0f} kPa more or less than when the skills were learned, "
            "so the load or the friction has changed"
        )
    return None
