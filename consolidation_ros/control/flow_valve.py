"""Makes a command mean the same speed on a flow valve, whatever the load and the supply."""

from consolidation_ros.air import ATMOSPHERE, CRITICAL_RATIO, orifice
from consolidation_ros.arrays import clip
from consolidation_ros.hardware.rig import Reading, Rig

# The dead volume of a chamber and its hose, as a share of the volume that the piston sweeps. It is
# a typical value; the nets learn what an arm's own differs by.
_DEAD_VOLUME = 0.7
# Bounds what a wrong pressure reading can do to the command, and the surge when a heavy arm
# that has been starved of air comes over the top.
SCALE_RANGE = (0.5, 1.25)


def flow_scale(flexing: bool, reading: Reading, rig: Rig) -> float:
    """The opening for a unit of command; 1 on regulators.

    Motion needs air in proportion to each chamber's density. The valve gives what the drop from
    the supply into one chamber allows, and what the other's pressure drives out. The smaller
    chamber counts for more, as its pressure answers sooner.
    """
    if rig.valves != "flow":
        return 1.0
    stroke = clip((reading.angle - rig.lower_stop) / (rig.upper_stop - rig.lower_stop), 0, 1)
    a = max(reading.pressure_a, 0.0), 1 / (_DEAD_VOLUME + stroke)
    b = max(reading.pressure_b, 0.0), 1 / (_DEAD_VOLUME + 1 - stroke)
    (filled, filled_weight), (vented, vented_weight) = (a, b) if flexing else (b, a)
    inflow = orifice(max(reading.supply, filled), filled, CRITICAL_RATIO)
    outflow = vented_weight * (vented + ATMOSPHERE)
    scale = (filled_weight * (filled + ATMOSPHERE) + outflow) / (filled_weight * inflow + outflow)
    return clip(scale, SCALE_RANGE[0], SCALE_RANGE[1])
