"""Air through a valve, as ISO 6358 describes it. Pressures are gauge, in Pa."""

import math

ATMOSPHERE = 101_325.0
# Of a typical valve: below this ratio of the pressures, its flow is choked.
CRITICAL_RATIO = 0.3
# Flow is linear in the pressure drop above this ratio, as its root has no finite slope at 1.
LAMINAR_RATIO = 0.995


def orifice(upstream: float, downstream: float, critical_ratio: float) -> float:
    """The flow for unit conductance, in Pa; negative if reversed."""
    high = max(upstream, downstream) + ATMOSPHERE
    ratio = (min(upstream, downstream) + ATMOSPHERE) / high
    subsonic = max(min(ratio, LAMINAR_RATIO) - critical_ratio, 0.0) / (1 - critical_ratio)
    flow = high * math.sqrt(1 - subsonic**2) * min((1 - ratio) / (1 - LAMINAR_RATIO), 1.0)
    return flow if upstream > downstream else -flow
