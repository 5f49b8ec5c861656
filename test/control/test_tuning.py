from dataclasses import replace

import numpy as np
import pytest

from consolidation_ros.control.tuning import closed_loop, tune
from consolidation_ros.learning.calibration import ArmModel

CYLINDER = ArmModel(0.124, 0.08, 2.78e6, 0.05, 385e3, 2330, 10.2e3, 12e3, 64e3, -47e3, 6.4e-4)


@pytest.mark.parametrize("heavier", [{}, {"inertia": 3450, "spring": 87e3}])
def test_nearly_equal_models_get_nearly_equal_feedback(heavier):
    model, rng, yielding = replace(CYLINDER, **heavier), np.random.default_rng(0), []
    for _ in range(8):
        names = ("inertia", "damping", "spring", "compression")
        near = replace(model, **{n: getattr(model, n) * rng.uniform(0.98, 1.02) for n in names})
        yielding.append(closed_loop(near, tune(near, 0.01, True), 0.01)[0].sum())
    assert max(yielding) < 1.12 * min(yielding)
