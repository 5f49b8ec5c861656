"""The arrays that the package passes around, two measures of them, and a bound for one number."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def clip(value: float, low: float, high: float) -> float:
    """The nearest value within bounds; several times as quick as ``min`` and ``max``."""
    return low if value < low else high if value > high else value


def rms(values: Array) -> float:
    """Root mean square."""
    return float(np.sqrt(np.mean(np.square(values))))


def white_noise(signals: Sequence[Array]) -> float:
    """Its standard deviation, from third differences: they remove motion, and leave √20 of it."""
    differences = np.concatenate([np.diff(signal, 3) for signal in signals])
    return float(1.4826 * np.median(np.abs(differences)) / np.sqrt(20)) if len(differences) else 0.0
