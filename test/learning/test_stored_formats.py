"""Memories saved by earlier releases must stay readable, and give the same commands.

To add one when the format changes, from the repository's root::

    consolidation-ros simulate --learn wave reach --memory test/fixtures/memories/format-N
    python test/learning/test_stored_formats.py test/fixtures/memories/format-N
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

from consolidation_ros.files.motions import read_motion
from consolidation_ros.learning.inputs import INPUT_COUNT
from consolidation_ros.learning.memory import Memory
from consolidation_ros.learning.store import Store
from consolidation_ros.sim.plant import load_plant
from consolidation_ros.sim.session import Session

FOLDERS = sorted((Path(__file__).parents[1] / "fixtures" / "memories").glob("*/"))


def observe(folder):
    memory = Store(folder).load(Memory.from_bytes)
    inputs = np.sin(np.arange(8.0 * INPUT_COUNT)).reshape(8, -1)
    return {
        "skills": memory.names,
        "calibration": memory.calibration.id,
        "outputs": memory.net.predict(inputs).tolist(),
    }


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_memory_still_has_its_skills_and_outputs(folder):
    expected = json.loads((folder / "expected.json").read_text())
    assert observe(folder) == expected | {"outputs": pytest.approx(expected["outputs"])}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("mass", [1.0, 1.5])
def test_a_stored_memory_goes_on_learning_and_knows_a_changed_arm(folder, mass):
    session = Session(load_plant("android", {"mass_scale": mass}))
    session.adopt(Store(folder).load(Memory.from_bytes))
    assert session.learn(read_motion("wave")).arm_changed == (mass != 1)
    assert session.play(read_motion("reach")).rmse < math.radians(0.45)


if __name__ == "__main__":
    (Path(sys.argv[1]) / "expected.json").write_text(json.dumps(observe(sys.argv[1]), indent=2))
