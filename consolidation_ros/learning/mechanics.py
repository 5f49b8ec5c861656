"""The joint's balance of forces, fitted to its angle and pressure difference."""

import math

import numpy as np
from numpy.typing import NDArray

from consolidation_ros.arrays import Array

# Seconds. About a 6 Hz cut-off: above the arm's resonance and below most of the noise.
_SMOOTHING = 0.022
_WIDTHS = 3.5
# rad/s. A slower joint may be stuck, and then its friction is anything.
_SLIDING = math.radians(8)


def smoothed(signal: Array, period: float, width: float = _SMOOTHING) -> Array:
    """A Gaussian low-pass of ``width`` seconds, which shifts nothing in time."""
    reach = math.ceil(_WIDTHS * width / period)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * period / width) ** 2)
    return np.convolve(np.pad(signal, reach, "edge"), kernel / kernel.sum(), "valid")


def edge_ticks(period: float) -> int:
    """The ticks at each end of a record whose acceleration would depend on what lies beyond."""
    return math.ceil(_WIDTHS * _SMOOTHING / period) + 2


def acceleration_noise(variance: float, period: float) -> float:
    """The variance that white noise on the angle adds to the balance's acceleration."""
    response = np.diff(smoothed(np.pad([1.0], edge_ticks(period)), period), 2) / period**2
    return float(variance * (response @ response))


def balance_rows(
    angle: Array, pressure: Array, period: float
) -> tuple[Array, Array, NDArray[np.bool_]]:
    """Rows of (acceleration, velocity, direction, angle, 1), the pressure, and which slide."""
    angle = smoothed(angle, period)
    velocity = np.gradient(angle, period)
    acceleration = np.diff(angle, 2, prepend=angle[0], append=angle[-1]) / period**2
    direction = smoothed(np.sign(velocity), period)
    sliding = smoothed((np.abs(velocity) > _SLIDING).astype(float), period) > 0.9
    sliding[: edge_ticks(period)] = sliding[-edge_ticks(period) :] = False
    terms = np.c_[acceleration, velocity, direction, angle, np.ones(len(angle))]
    return terms, smoothed(pressure, period), sliding


def force_balance(angle: Array, pressure: Array, period: float) -> tuple[Array, Array]:
    """The terms and the pressure of :func:`balance_rows`, while sliding."""
    terms, force, sliding = balance_rows(angle, pressure, period)
    return terms[sliding], force[sliding]


def fit_mechanics(angle: Array, pressure: Array, period: float) -> tuple[list[float], float]:
    """Inertia, damping, friction, spring and load, and the share of the variance they explain."""
    terms, force = force_balance(angle, pressure, period)
    if len(force) * period < 1:
        return [0.0] * 5, 0.0
    weights = np.linalg.lstsq(terms, force, rcond=None)[0]
    return weights.tolist(), float(1 - np.var(force - terms @ weights) / force.var())
