"""The three nodes' work in one process and without ROS: at full speed, seeded and repeatable."""

import math
from collections.abc import Callable

import numpy as np

from consolidation_ros.arrays import Array
from consolidation_ros.control.adaptation import adapted
from consolidation_ros.control.controller import Controller
from consolidation_ros.control.safety import Mode
from consolidation_ros.control.settings import ControlSettings
from consolidation_ros.control.task import Task
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.files.logs import Log, motion_log
from consolidation_ros.hardware.rig import load_rig
from consolidation_ros.learning.change import describe_change
from consolidation_ros.learning.consolidation import ConsolidationSettings, consolidate
from consolidation_ros.learning.lesson import Lesson
from consolidation_ros.learning.memory import Memory
from consolidation_ros.learning.practice import UPDATE_SECONDS, Practice, PracticeSettings
from consolidation_ros.learning.signature import signature
from consolidation_ros.learning.store import Store
from consolidation_ros.motion import Motion
from consolidation_ros.progress import Progress, silent
from consolidation_ros.sim.device import SimulatedDevice
from consolidation_ros.sim.plant import Plant
from consolidation_ros.tick import Tick


class Session:
    """A controller, a learner and a memory on one simulated arm.

    With a ``store``, it starts from the memory there and saves each change, for which the store
    must be open for writing. The arm is enabled, and if need be calibrated, when it first moves.
    """

    def __init__(
        self,
        plant: Plant,
        seed: int = 0,
        store: Store | None = None,
        period: float = 0.01,
        progress: Progress = silent,
    ) -> None:
        self.rig, self._store, self._progress = load_rig(plant.rig), store, progress
        arm_rng, control_rng, self.rng = np.random.default_rng(seed).spawn(3)
        self.device = SimulatedDevice(plant, self.rig, arm_rng, period)
        self.controller = Controller(self.rig, period, ControlSettings(), control_rng)
        self.practice_settings = PracticeSettings()
        self.consolidation_settings = ConsolidationSettings()
        self.memory = (store and store.load(Memory.from_bytes)) or Memory.empty(self.rig)
        self.controller.adopt(self.memory)
        self.step()

    @property
    def arm_seconds(self) -> float:
        """The time that the arm has lived through."""
        return self.controller.tick.time

    def step(self) -> Tick:
        """Let one period pass."""
        self.device.receive(self.controller.step(self.device.tick()))
        self.controller.prepare()
        return self.controller.tick

    def run(self, task: Task, observe: Callable[[Array], None] | None = None) -> Array:
        """Step until a task ends, and return its ticks as rows; a task that fails raises.

        ``observe`` gets the ticks in batches, each followed by the nets' inputs.
        """
        controller, batches = self.controller, [np.empty((0, len(Tick._fields)))]
        while not task.done:
            ticks, inputs = list[Tick](), list[Array]()
            while len(ticks) < round(UPDATE_SECONDS / controller.period) and not task.done:
                ticks.append(self.step())
                inputs.append(controller.inputs)
            batches.append(np.array(ticks, float))
            if observe:
                observe(np.hstack([batches[-1], inputs]))
            if job := controller.take_calibration_job():
                try:
                    controller.finish_calibration(job())
                except ConsolidationError as error:
                    controller.finish_calibration(error)
        if task.error:
            raise ConsolidationError(task.error)
        return np.concatenate(batches)

    def calibrate(self) -> None:
        """Measure the arm and tune its feedback."""
        self.run(self.controller.calibrate())
        assert self.controller.calibration is not None
        self.adopt(self.memory.with_calibration(self.controller.calibration))
        self._progress(f"calibrated: {self.controller.calibration.summary()}")

    def start(self) -> None:
        """Make the arm ready to move."""
        if self.memory.calibration is None:
            self.calibrate()
        elif self.controller.mode is not Mode.ACTIVE:
            self.run(self.controller.enable())

    def practise(self, motion: Motion) -> Lesson:
        """Repeat a motion until the short-term net is an expert; that net stays in the loop."""
        self.start()
        practice = Practice(motion.name, self.memory, self.practice_settings, self.rng)
        self.controller.set_short_term(practice.net)

        def observe(samples: Array) -> None:
            if net := practice.observe(samples):
                self.controller.set_short_term(net)

        while not practice.expert:
            self.run(self.controller.perform(motion, "practice"), observe)
            error = math.degrees(practice.end_repetition())
            self._progress(f"{motion.name}: repetition {len(practice.errors)}, {error:.2f}°")
        if practice.change:
            self._progress(f"the arm has changed: {practice.change}; all skills will be corrected")
        return practice.lesson()

    def learn(self, motion: Motion, rehearsal: str = "default") -> Lesson:
        """Practise a motion and consolidate it; raises if the gate turns it down."""
        try:
            lesson = self.practise(motion)
            settings = self.consolidation_settings
            outcome = consolidate(self.memory, lesson, self.rng, settings, rehearsal)
            self.adopt(adapted(self.memory, outcome.memory))
        finally:
            self.controller.set_short_term(None)
        self._progress(f"{motion.name}: consolidated, {self.memory.units} units")
        return lesson

    def adopt(self, memory: Memory) -> None:
        """Save a memory, if there is a store, and hand it to the controller."""
        self.memory = memory.saved(self._store) if self._store else memory
        self.controller.adopt(self.memory)

    def play(self, motion: Motion) -> Log:
        """Perform a motion once, and return its log, without the approach."""
        self.start()
        rows = self.run(self.controller.perform(motion))
        assert self.memory.calibration is not None
        seen = signature(rows, self.memory.calibration)
        if change := describe_change(self.memory.signature, seen):
            self._progress(f"the arm has changed: {change}; learn any one skill again")
        return motion_log(rows)
