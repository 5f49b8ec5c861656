"""How fast a flow valve changes the pressure at each angle, measured on any motion.

A chamber answers the sooner the smaller it is. The calibration has one gain for all angles, and
underrates it by a tenth or more: good enough for feedback, but not to work out a command.
"""

from collections.abc import Sequence

import numpy as np

from consolidation_ros.air import ATMOSPHERE, CRITICAL_RATIO, orifice
from consolidation_ros.arrays import Array
from consolidation_ros.learning.calibration import Calibration
from consolidation_ros.learning.mechanics import smoothed
from consolidation_ros.tick import Tick

# Halfway between isothermal and adiabatic. The fit takes up most of an error in it.
_POLYTROPIC_INDEX = 1.2
# Seconds. Long enough to hide the spool's lag and the sensors' noise, and no longer.
_SMOOTHING = 0.05
_MOST_TICKS = 20_000
# A chamber is believed to be within these shares of the volume that has the calibrated stiffness,
_SIZE_RANGE = (0.2, 5.0)
# and never to shrink below this share of the volume at which it was measured.
_LEAST_SHARE = 0.25


def fit_chambers(runs: Sequence[Array], calibration: Calibration) -> Array:
    """A row for each chamber from runs of ticks; no rows if the fit is not to be believed.

    A row holds the chamber's share of the valve's gain (Pa/s) at an angle, that angle, and how much
    its volume grows from there, as a share per radian.
    """
    model, period = calibration.model, calibration.period
    ticks = np.concatenate(runs)[-_MOST_TICKS:]
    tick = dict(zip(Tick._fields, ticks.T, strict=False))
    time, angle = tick["time"], tick["position"]
    effort = np.interp(time - model.dead_time - period / 2, time, tick["command_a"])
    opening = np.sign(effort) * np.maximum(np.abs(effort) - model.deadband, 0)
    opening /= 1 - model.deadband
    middle, velocity = float(angle.mean()), np.gradient(angle, time)
    offset, supply = smoothed(angle, period) - middle, tick["supply"].mean()
    # Rows near a lost tick, or near a pause between two runs, would mix up times.
    gaps = np.diff(time, prepend=-np.inf) > 1.5 * period
    gaps[-1] = True
    whole = smoothed(gaps.astype(float), period, _SMOOTHING + model.dead_time / 3) == 0

    chambers = []
    for side, measured in ((1, tick["pressure_a"]), (-1, tick["pressure_b"])):
        pressure = smoothed(measured, period)
        absolute, rate = pressure + ATMOSPHERE, np.gradient(measured, time) / _POLYTROPIC_INDEX
        inflow = np.vectorize(orifice)(supply, pressure, CRITICAL_RATIO)
        flow = side * np.where(side * opening > 0, inflow, absolute)
        # The air let in raises the pressure and fills the volume swept. The last two terms take up
        # an error in the deadband, and leaks.
        swept = side * (offset * rate + absolute * velocity)
        terms = flow * opening, rate, swept, flow * np.sign(opening), np.ones(len(time))
        rows = np.column_stack([smoothed(term, period, _SMOOTHING) for term in terms])[whole]
        volume, growth, *_ = np.linalg.lstsq(rows[:, 1:], rows[:, 0], rcond=None)[0]
        stiffness = _POLYTROPIC_INDEX * float(absolute.mean())
        usual = growth * 2 * stiffness / model.compression
        if not 0 < _SIZE_RANGE[0] * usual < volume < _SIZE_RANGE[1] * usual:
            return np.zeros((0, 3))
        chambers.append([stiffness / volume, middle, side * growth / volume])
    return np.array(chambers)


def valve_gain(chambers: Array, angles: Array) -> Array:
    """The rate of the pressure difference (Pa/s) for a unit of command, at each angle."""
    gain, middle, growth = chambers.T
    volumes = np.maximum(1 + growth * (angles[:, None] - middle), _LEAST_SHARE)
    return np.asarray((gain / volumes).sum(axis=1))
