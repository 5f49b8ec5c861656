"""A *signature* sums up the joint's balance of forces, and the supply, over some motion.

It is the flattened matrix of second moments of the :class:`Term` columns, in seconds of sliding, so
signatures add up. The pressure that a motion takes depends on the arm alone, and not on the nets
or the feedback.
"""

import math
from enum import IntEnum

import numpy as np

from consolidation_ros.arrays import Array
from consolidation_ros.learning.calibration import Calibration
from consolidation_ros.learning.mechanics import acceleration_noise, balance_rows, smoothed
from consolidation_ros.tick import Tick


class Term(IntEnum):
    """The columns, in their stored order. ``FORCE`` is the pressure difference."""

    ACCELERATION = 0
    VELOCITY = 1
    DIRECTION = 2
    ANGLE = 3
    ONE = 4
    ANGLE_SQUARED = 5
    DIRECTION_BY_ANGLE = 6
    FORCE = 7
    SUPPLY = 8
    SINE = 9
    COSINE = 10
    MEAN_PRESSURE = 11  # pushes on unequal areas
    CREEP = 12  # the direction at low speed, where friction is higher


_SIZE, _NARROW = len(Term), Term.SINE
_LEAST_SECONDS = 3.0
_CREEP_SPEED = 0.3  # rad/s
# At most this share of the acceleration that nothing else explains is put down to noise.
_NOISE_SHARE = 0.95


def signature(ticks: Array, calibration: Calibration) -> Array:
    """The signature of an unbroken run of ticks."""
    tick, period = Tick(*ticks.T[: len(Tick._fields)])._asdict(), calibration.period
    a, b = tick["pressure_a"], tick["pressure_b"]
    terms, force, sliding = balance_rows(tick["position"], a - b, period)
    _, velocity, direction, angle, one = terms.T
    first = angle**2, direction * angle, force, tick["supply"].mean() * one
    creep = direction * np.exp(-np.abs(velocity) / _CREEP_SPEED)
    last = np.sin(angle), np.cos(angle), smoothed((a + b) / 2, period), creep
    rows = np.column_stack([terms, *first, *last])[sliding]
    return _denoised(rows.T @ rows * period, _noise_variance(tick["position"]), period)


def _noise_variance(angle: Array) -> float:
    """From the upper spectrum's median, which the dither and the sensor's steps leave alone."""
    window = np.hanning(len(angle) + 2)[1:-1]
    power = np.abs(np.fft.rfft((angle - angle.mean()) * window)) ** 2 / (window @ window)
    return float(np.median(power[len(power) // 2 :]) / math.log(2))


def _denoised(moments: Array, variance: float, period: float) -> Array:
    """Noise passes for acceleration that took no force, which would understate the inertia."""
    noise = moments[Term.ONE, Term.ONE] * acceleration_noise(variance, period)
    apart = unexplained(moments, Term.ACCELERATION, list(Term)[1:])
    moments[Term.ACCELERATION, Term.ACCELERATION] -= min(noise, _NOISE_SHARE * max(apart, 0))
    return moments.ravel()


def migrated(stored: Array, calibration: Calibration | None) -> Array:
    """A stored signature in today's form. One of format 1 ends with the supply, and has the noise.

    Its sinusoids are taken from their Taylor series, and the last two terms stay unknown, as zeros.
    """
    if len(stored) != _NARROW**2 or calibration is None:
        return stored
    moments = stored.reshape(_NARROW, _NARROW)
    middle = moments[Term.ONE, Term.ANGLE] / max(moments[Term.ONE, Term.ONE], 1e-9)
    level, slope = np.array([1 - middle**2 / 2, middle, -0.5]), np.array([-middle, 1, 0])
    terms, powers = np.eye(_SIZE, _NARROW), [Term.ONE, Term.ANGLE, Term.ANGLE_SQUARED]
    terms[Term.SINE, powers] = math.sin(middle) * level + math.cos(middle) * slope
    terms[Term.COSINE, powers] = math.cos(middle) * level - math.sin(middle) * slope
    return _denoised(terms @ moments @ terms.T, calibration.model.noise**2, calibration.period)


def solve(moments: Array, pull: Array) -> Array:
    """Least squares on terms of very different sizes, some of which may be all zero."""
    sizes = np.sqrt(np.abs(moments.diagonal())) + 1e-12
    scaled = np.linalg.lstsq(moments / np.outer(sizes, sizes), pull / sizes, rcond=1e-9)[0]
    return np.asarray(scaled / sizes)


def unexplained(moments: Array, target: Term, terms: list[Term]) -> float:
    """What is left of one term's square when it is fitted by others."""
    cross = moments[terms, target]
    return float(moments[target, target] - solve(moments[np.ix_(terms, terms)], cross) @ cross)


def complete(sums: Array) -> bool:
    """Whether it knows all terms; a migrated one does not."""
    return len(sums) == _SIZE**2 and sums[Term.MEAN_PRESSURE * (_SIZE + 1)] > 0


def alike(known: Array, new: Array) -> Array:
    """``new`` without the terms that are unknown in ``known``."""
    kept = known.reshape(_SIZE, _SIZE).diagonal() > 0
    return np.asarray(new * np.outer(kept, kept).ravel())


def means(sums: Array) -> Array:
    """The matrix of mean products."""
    moments = sums.reshape(_SIZE, _SIZE)
    return np.asarray(moments / moments[Term.ONE, Term.ONE])


def telling(*signatures: Array) -> bool:
    """Whether the joint has slid for long enough in each to tell anything."""
    seconds = Term.ONE * _SIZE + Term.ONE
    return all(len(sums) == _SIZE**2 and sums[seconds] >= _LEAST_SECONDS for sums in signatures)
