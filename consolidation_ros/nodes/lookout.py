"""Notices in ordinary use that the arm has changed since its skills were learned. Free of ROS."""

import numpy as np

from consolidation_ros.arrays import Array
from consolidation_ros.control.safety import Mode
from consolidation_ros.learning.change import describe_change
from consolidation_ros.learning.memory import Memory
from consolidation_ros.learning.signature import signature
from consolidation_ros.tick import Tick

# Seconds of unbroken motion judged at once: less says too little, more would be judged late.
_SHORTEST, _LONGEST = 3.0, 20.0
_MODE, _TASK = Tick._fields.index("mode"), Tick._fields.index("task")


class Lookout:
    """``change`` says how the arm differs, from when that is seen until the next lesson."""

    def __init__(self) -> None:
        self.change: str | None = None
        self._lesson = ""
        self._run: list[Array] = []

    def observe(self, rows: Array, memory: Memory) -> str | None:
        """Take a batch of ticks; returns a change when it is first seen."""
        if memory.lesson != self._lesson:
            self._lesson, self.change, self._run = memory.lesson, None, []
        if self.change or not (memory.skills and memory.calibration):
            return None
        moving = (rows[:, _MODE] == Mode.ACTIVE) & (rows[:, _TASK] != 0)
        self._run.append(rows[moving])
        seconds = sum(map(len, self._run)) * memory.calibration.period
        if moving[-1] and seconds < _LONGEST:
            return None
        run, self._run = self._run, []
        if seconds >= _SHORTEST:
            seen = signature(np.vstack(run), memory.calibration)
            self.change = describe_change(memory.signature, seen)
        return self.change
