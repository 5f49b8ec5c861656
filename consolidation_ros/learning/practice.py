"""Learns one motion online, by filtered-x least squares, and decides when it is an expert.

The arm turns a change of command into a change of angle through the closed loop's impulse response
H. So the best output weights w for features φ solve H(φ) w = error + H(the output applied).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from consolidation_ros.arrays import Array, rms
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.learning.chambers import fit_chambers
from consolidation_ros.learning.change import combined, describe_change
from consolidation_ros.learning.inputs import inverse_weights
from consolidation_ros.learning.lesson import Lesson
from consolidation_ros.learning.memory import Memory
from consolidation_ros.learning.short_term import ShortTermNet
from consolidation_ros.learning.signature import signature
from consolidation_ros.settings import Settings, setting
from consolidation_ros.tick import Phase, Tick

_COLUMN = {name: index for index, name in enumerate(Tick._fields)}
UPDATE_SECONDS = 0.5
# The penalties below are in seconds of data whose error is that of one unit of command.
# Ridge: keeps weights near their start, most of all while there are few data.
_RIDGE, _EARLY_RIDGE, _EARLY_SECONDS = 0.003, 0.1, 6.0
# On the command's change over 10 ms, as a share of the data: a quiet valve against sharp reversals.
_ROUGHNESS = 0.03
# On the output where old skills live, for each of up to three. Without it the long-term net grows.
_QUIET_PRIOR = 3.0
# Old data fade over this share of the time practised, as they were linearised about worse weights.
_MEMORY_SHARE = 1.0
# rad. More is left over from before the practice, or a push, and learning it would throw the arm.
_LARGEST_ERROR = math.radians(4)
_LEAST_REPETITIONS = 3


@dataclass(frozen=True)
class PracticeSettings(Settings):
    """How long a motion is practised, and by how large a net."""

    hidden_units: int = setting(40, "Hidden units of the short-term net", 0, 400)
    longest_practice: float = setting(
        105.0,
        "No repetition starts that would end later, once three are done, s",
        1,
        3600,
        live=True,
    )
    shortest_practice: float = setting(
        80.0, "Practice ends after this once the error has stopped falling, s", 0, 3600, live=True
    )


class Practice:
    """The short-term learner of one motion. Give it the samples of each repetition, in order.

    ``change`` says how the arm differs from the one that the memory knows, if it does.
    """

    def __init__(
        self, name: str, memory: Memory, settings: PracticeSettings, rng: np.random.Generator
    ) -> None:
        if memory.calibration is None:
            raise ConsolidationError("the arm is not calibrated; calibrate it first")
        self.name, self.errors = name, list[float]()
        self._memory, self._calibration, self._settings = memory, memory.calibration, settings
        self.net = ShortTermNet.random(settings.hidden_units, memory.id, rng)
        self._start = self.net.output
        size = len(self._start)
        self._prior = np.zeros((size, size))
        if memory.net is None:
            inverse = inverse_weights(self._calibration.model)
            self._start[: len(inverse)] = inverse
        elif others := len(set(memory.names) - {name}):
            old = self.net.features(memory.pseudo_inputs(1000, rng))
            self._prior = _QUIET_PRIOR * min(others, 3) * old.T @ old / len(old)
        self._moments = np.zeros((size + 1, size + 1))
        self._history: Array | None = None
        self._time = self._seconds = 0.0
        self._pending: list[Array] = []
        self._repetition: list[Array] = []
        self._done: list[Array] = []
        self._signatures: list[Array] = []
        self.change: str | None = None

    def observe(self, samples: Array) -> ShortTermNet | None:
        """Take rows of a tick's fields and then its inputs; returns the net when it has changed."""
        self._pending.append(samples)
        self._repetition.append(samples)
        period = self._calibration.period
        if sum(map(len, self._pending)) < round(UPDATE_SECONDS / period):
            return None
        self._accumulate(np.concatenate(self._pending))
        self._pending = []
        ridge = _RIDGE + _EARLY_RIDGE * math.exp(-self._seconds / _EARLY_SECONDS)
        matrix = self._moments[:-1, :-1] + ridge * np.eye(len(self._start))
        if not self.change:  # on a changed arm, the old skills need correcting too
            matrix += self._prior
        output = np.linalg.solve(matrix, self._moments[:-1, -1] + ridge * self._start)
        self.net = replace(self.net, output=np.asarray(output, float))
        return self.net

    def end_repetition(self) -> float:
        """Close a repetition and return its tracking error (rad, rms)."""
        rows = np.concatenate(self._repetition or [np.empty((0, len(_COLUMN)))])
        self._repetition = []
        moving = rows[rows[:, _COLUMN["phase"]] == Phase.MOTION]
        if not len(moving):
            raise ConsolidationError(f"no samples of '{self.name}' reached the learner")
        self._done.append(rows)
        self._signatures.append(signature(rows, self._calibration))
        self.change = describe_change(self._memory.signature, np.sum(self._signatures, axis=0))
        self.errors.append(rms(moving[:, _COLUMN["reference"]] - moving[:, _COLUMN["position"]]))
        return self.errors[-1]

    @property
    def expert(self) -> bool:
        """Whether the error has stopped falling, or the time for practice is used up."""
        if len(self.errors) < _LEAST_REPETITIONS:
            return False
        lengths = [len(rows) * self._calibration.period for rows in self._done]
        if sum(lengths) + lengths[-1] > self._settings.longest_practice:
            return True
        third = len(self.errors) // 3
        recent, before = np.array(self.errors[-third:]), np.array(self.errors[-2 * third : -third])
        return sum(lengths) > self._settings.shortest_practice and rms(recent) > 0.97 * rms(before)

    def lesson(self) -> Lesson:
        """The last repetition's inputs, labelled by both nets together."""
        inputs = self._done[-1][:, len(_COLUMN) :]
        targets = self.net.predict(inputs)
        if self._memory.net:
            targets += self._memory.net.predict(inputs)
        lesson = Lesson(
            self.name,
            inputs,
            targets,
            self._calibration.gain,
            error=rms(np.array(self.errors[-2:])),
            arm_changed=self.change is not None,
            signature=combined(self._memory.signature, np.sum(self._signatures, axis=0)),
        )
        if self.change and self._memory.rig["valves"] == "flow":
            return replace(lesson, chambers=fit_chambers(self._done, self._calibration))
        return lesson

    def _accumulate(self, rows: Array) -> None:
        """Add a batch to the moments of the filtered features and their target."""
        period, gain = self._calibration.period, self._calibration.gain
        response = self._calibration.impulse_response / gain
        tick = dict(zip(_COLUMN, rows.T, strict=False))
        applied = tick["command"] - tick["feedback"] + tick["adaptive"] - tick["long_term"]
        signals = np.column_stack([self.net.features(rows[:, len(_COLUMN) :]), applied])
        if self._history is None:
            self._history = np.tile(signals[0], (len(response), 1))
            self._time = tick["time"][0] - period
        # A lost sample is stood in for by the next, so that the filter keeps time.
        spans = np.rint(np.diff(tick["time"], prepend=self._time) / period)
        spans = np.clip(spans, 1, len(response)).astype(int)
        stream = np.concatenate([self._history, np.repeat(signals, spans, axis=0)])
        places = len(response) - 1 + np.cumsum(spans)
        padded = np.concatenate([np.zeros(len(stream)), response[::-1], np.zeros(len(stream))])
        windows = np.lib.stride_tricks.sliding_window_view(padded, len(stream))
        filtered = windows[len(stream) + len(response) - 1 - places] @ stream
        error = tick["reference"] - tick["position"]
        filtered[:, -1] += np.clip(error, -_LARGEST_ERROR, _LARGEST_ERROR) / gain
        steps = (stream[places, :-1] - stream[places - 1, :-1]) * (0.01 / period)

        seconds = len(rows) * period
        self._seconds += seconds
        self._moments *= math.exp(-seconds / (_EARLY_SECONDS + _MEMORY_SHARE * self._seconds))
        self._moments += period * filtered.T @ filtered
        self._moments[:-1, :-1] += period * _ROUGHNESS * steps.T @ steps
        self._history, self._time = stream[-len(response) :], tick["time"][-1]
