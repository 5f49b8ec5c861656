"""The control step: one command for each of the device's frames, and the tasks that it serves.

It reads no wall clock and knows no ROS, so it runs alike in the node and in the simulator.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from consolidation_ros.arrays import Array, clip
from consolidation_ros.control import identification, planning
from consolidation_ros.control.conditioning import checked_curve
from consolidation_ros.control.excitation import Excitation
from consolidation_ros.control.feedforward import FeedForward
from consolidation_ros.control.pressurising import Pressurising
from consolidation_ros.control.safety import Fault, Mode, Safety
from consolidation_ros.control.settings import ControlSettings
from consolidation_ros.control.spline import Chain, Path
from consolidation_ros.control.task import Kind, Task
from consolidation_ros.control.tracker import Tracker
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.hardware.protocol import ENABLE, Command, State
from consolidation_ros.hardware.rig import Reading, Rig
from consolidation_ros.learning.calibration import Calibration
from consolidation_ros.learning.inputs import INPUT_COUNT
from consolidation_ros.learning.memory import Memory
from consolidation_ros.learning.short_term import ShortTermNet
from consolidation_ros.motion import Motion
from consolidation_ros.tick import Phase, Tick

# Seconds over which the measured velocity is smoothed: noise against lag.
_VELOCITY_TIME = 0.03
# Seconds that the arm gets to arrive before the loop opens, to vent it or to calibrate it.
_ARRIVING = 0.5
# An arm that is still more than this (rad) above its parking angle gets up to these seconds more.
# Longer shortens its fall when it vents, and delays the shutdown of one that cannot get down.
_PARKED, _LONGEST_LOWERING = math.radians(3), 4.0
_NO_INPUTS = np.zeros(INPUT_COUNT)


class Controller:
    """Call :meth:`step` for each frame, send its command, then call :meth:`prepare`.

    A request that cannot be served raises and leaves the running task alone. A calibration ends
    with work that is too slow for the loop: run :meth:`take_calibration_job`'s function
    elsewhere, and hand what it returns or raises to :meth:`finish_calibration`.
    """

    def __init__(
        self, rig: Rig, period: float, settings: ControlSettings, rng: np.random.Generator
    ) -> None:
        self.rig, self.period, self.settings, self._rng = rig, period, settings, rng
        self.tick = Tick()
        self.task: Task | None = None
        self.calibration: Calibration | None = None
        self.nets = FeedForward()
        self.missed_frames = 0
        self._safety = Safety(rig, period)
        self._pressurising: Pressurising | None = None
        self._excitation: Excitation | None = None
        self._tracker: Tracker | None = None
        self._flow_valve, self._job_taken = rig.valves == "flow", False
        self._task_count, self._task_deadline = 0, math.inf
        self._device_us: int | None = None
        self._smoothing = 1 - math.exp(-period / _VELOCITY_TIME)

    @property
    def mode(self) -> Mode:
        """The safety layer's mode."""
        return self._safety.mode

    @property
    def fault(self) -> Fault | None:
        """The latched fault, if any."""
        return self._safety.fault

    @property
    def inputs(self) -> Array:
        """The nets' inputs at the last step."""
        if self._tracker is None:
            return _NO_INPUTS
        reference = self._tracker.reference
        return reference.inputs[reference.row]  # type: ignore[no-any-return]

    def step(self, state: State) -> Command:
        """Answer one frame."""
        reading, last, tracker = self.rig.read(state), self.tick, self._tracker
        elapsed, velocity = self.period, 0.0
        if self._device_us is not None:
            elapsed = ((state.time_us - self._device_us) & 0xFFFFFFFF) / 1e6
            speed = (reading.angle - last.position) / max(elapsed, self.period)
            velocity = last.velocity + self._smoothing * (speed - last.velocity)
        self._device_us = state.time_us
        # A longer gap is a reboot or a stall; it is a fault, and the loop's time just goes on.
        ticks = max(round(elapsed / self.period), 1) if elapsed < 1 else 1
        self.missed_frames += ticks - 1
        time = last.time + ticks * self.period
        wanted = tracker.advance(ticks) if tracker else (reading.angle, 0.0)
        seen = (time, *wanted, reading.angle, velocity, *reading[1:])
        model = tracker.calibration.model if tracker else None
        self._safety.watch(state, Tick(*seen), last, elapsed, self.settings, model)
        if self.fault:
            self._let_go(f"{self.fault.cause}; {self.fault.advice}")

        terms, command, level = (0.0, 0.0, 0.0, 0.0), 0.0, 0.0
        if tracker := self._tracker:
            terms = tracker.terms(wanted[0] - reading.angle, reading, ticks, self.settings)
            command = clip(terms[0] + terms[1] + terms[2], -1.0, 1.0)
            valves = self.rig.commands(tracker.opening(command, reading))
        else:
            if self._safety.flags & ENABLE:
                command, level = self._open_loop(reading, velocity, ticks)
            valves = self.rig.commands(command, level)
        task_id, phase = self._serve_task(time, wanted[0] - reading.angle)
        self.tick = Tick(*seen, *valves, *terms[:3], command, terms[3], self.mode, task_id, phase)
        return Command(state.seq, self._safety.flags, *self.rig.to_outputs(*valves))

    def prepare(self) -> None:
        """Look ahead while the device works on the last command, so that steps stay short."""
        if self._tracker:
            self._tracker.prepare()
        elif self._pressurising and self._pressurising.done:
            self._pressurising = None
            if self.task and self.task.kind == "calibrate":
                self._excite()
            else:
                self._track()

    def link_lost(self, reason: str) -> None:
        """Latch a fault because frames have stopped."""
        self._device_us = None
        self._trip(Fault(reason, "check the cable and the device's power, then enable"))

    def enable(self) -> Task:
        """Clear a fault whose cause has gone, pressurise, and hold the present angle."""
        if self.mode in (Mode.STARTING, Mode.CALIBRATING) and self.task:
            return self.task
        if self.mode is Mode.PARKING:
            self._safety.enter(Mode.ACTIVE)
            self.stop()
        if self.mode is Mode.ACTIVE:
            return Task(0, "", "enable", done=True)
        if self.calibration is None:
            raise ConsolidationError("the arm is not calibrated; `calibrate` does that and enables")
        return self._start("enable")

    def disable(self) -> Task:
        """Park the arm at its lower limit, then make the outputs safe."""
        if self.mode is Mode.PARKING and self.task:
            return self.task
        if self._tracker is None:
            self._disable("the arm was disabled")
            return Task(0, "", "park", done=True)
        task = self._travel(min(self.desired()[0], self.rig.lower_limit), "park")
        self._safety.enter(Mode.PARKING)
        return task

    def stop(self) -> None:
        """End the running motion, brake and hold. A start or a calibration ends disabled."""
        if self._tracker is None:
            self._disable("it was stopped")
        elif self.mode is Mode.ACTIVE:
            self._end_task("it was stopped")
            self._tracker.follow(planning.brake(*self.desired()[:2], self.rig)[0])

    def calibrate(self) -> Task:
        """Measure the arm and tune its feedback; this enables a disabled arm."""
        if self.task and self.task.kind == "calibrate":
            return self.task
        if self.mode.limp:
            return self._start("calibrate")
        if self.mode is Mode.PARKING:
            raise ConsolidationError("the arm is parking; calibrate when it has stopped")
        if self.mode is Mode.ACTIVE:
            return self._travel(self.rig.middle, "calibrate")
        return self._begin("", "calibrate")

    def take_calibration_job(self) -> Callable[[], Calibration] | None:
        """Once for each calibration: the picklable function that turns its record into one."""
        if self._job_taken or not (self._excitation and self._excitation.done):
            return None
        self._job_taken = True
        record = self._excitation.rows, self.period, self._flow_valve
        return partial(identification.calibrate, *record, self.calibration)

    def finish_calibration(self, outcome: Calibration | Exception) -> None:
        """Take the job's outcome, unless that calibration has been given up meanwhile."""
        if not (self._excitation and self._job_taken):
            return
        if isinstance(outcome, Exception):
            self._trip(Fault(str(outcome), "calibrate again"))
        else:
            self.calibration, self._excitation = outcome, None
            self._track()

    def perform(self, motion: Motion, kind: Kind = "play") -> Task:
        """Move to a motion's start and perform it, in place of the running task."""
        return self.perform_curve(checked_curve(motion, self.rig), motion.name, kind)

    def perform_curve(self, curve: Path, name: str, kind: Kind) -> Task:
        """The part of :meth:`perform` that needs the loop; it is quick for any length."""
        preview = self._active().reference.preview
        angle, velocity, _ = self.desired()
        speed = self.settings.approach_speed
        path, start = planning.performance(
            curve, angle, velocity, speed, preview, self.rig, self.period
        )
        task = self._follow(path, name, kind)
        task.start += start
        task.end = task.start + curve.duration
        return task

    def follow(self, path: Path, name: str = "") -> Task:
        """Follow a path that starts at :meth:`desired`, in place of the running task."""
        return self._follow(path, name, "trajectory")

    def desired(self) -> tuple[float, float, float]:
        """The reference's angle, velocity and acceleration; the limp arm's own angle."""
        return self._tracker.reference.desired() if self._tracker else (self.tick.position, 0, 0)

    def adopt(self, memory: Memory) -> None:
        """Take a memory's calibration and net, and retire the short-term net, in one tick."""
        memory.check_rig(self.rig)
        calibration = memory.calibration
        if calibration and not math.isclose(calibration.period, self.period, rel_tol=0.01):
            raise ConsolidationError(
                f"the memory was calibrated at {1 / calibration.period:.0f} Hz and the device "
                f"runs at {1 / self.period:.0f} Hz; calibrate again"
            )
        self.nets.adopt(memory)
        self.calibration = calibration or self.calibration
        if self._tracker and self.calibration and self.calibration != self._tracker.calibration:
            self._tracker.retune(self.calibration)
        self._renew()

    def set_short_term(self, net: ShortTermNet | None) -> None:
        """Take the learner's latest net."""
        self.nets.set_short_term(net)
        self._renew()

    def _renew(self) -> None:
        if self._tracker:
            self._tracker.renew()

    def _active(self) -> Tracker:
        if self._tracker and self.mode is Mode.ACTIVE:
            return self._tracker
        if self.fault:
            raise ConsolidationError(f"the arm has a fault: {'; '.join(self.fault)}")
        first = "enable" if self.calibration else "calibrate"
        cure = f"{first} it first" if self.mode is Mode.DISABLED else "wait for that to end"
        raise ConsolidationError(f"the arm is {self.mode.name.lower()}; {cure}")

    def _open_loop(self, reading: Reading, velocity: float, ticks: int) -> tuple[float, float]:
        try:
            if self._excitation:
                return self._excitation.step(reading, velocity, ticks), 1.0
            self._pressurising = self._pressurising or Pressurising(self.rig, self.period, reading)
            return self._pressurising.step(reading)
        except ConsolidationError as error:
            self._trip(Fault(str(error), "then calibrate again"))
            return 0.0, 0.0

    def _start(self, kind: Kind) -> Task:
        if self._device_us is None:
            raise ConsolidationError("the device sends no frames; check its cable and power")
        self._safety.enter(Mode.STARTING)
        return self._begin("", kind)

    def _excite(self) -> None:
        self._safety.enter(Mode.CALIBRATING)
        difference = self.tick.pressure_a - self.tick.pressure_b
        self._excitation = Excitation(self.rig, self.period, difference, self._rng)
        self._tracker, self._job_taken, self._task_deadline = None, False, math.inf

    def _track(self) -> None:
        assert self.calibration is not None
        self._safety.enter(Mode.ACTIVE)
        self._tracker = Tracker(self.calibration, self.nets, self.tick.position, self.rig)
        self._end_task(None)

    def _travel(self, goal: float, kind: Kind) -> Task:
        angle, velocity, _ = self.desired()
        speed, preview = self.settings.approach_speed, self._active().reference.preview
        path = planning.travel(angle, velocity, goal, speed, preview, self.rig)
        task = self._follow(Chain(path, planning.rest(goal, _ARRIVING)), "", kind)
        task.start = task.end = math.inf
        return task

    def _follow(self, path: Path, name: str, kind: Kind) -> Task:
        self._active().follow(path)
        task = self._begin(name, kind)
        task.start = self.tick.time
        task.end = self._task_deadline = task.start + path.duration
        return task

    def _begin(self, name: str, kind: Kind) -> Task:
        self._end_task(f"it was replaced by a request to {'move' if name else kind}")
        self._task_count += 1
        self.task, self._task_deadline = Task(self._task_count, name, kind), math.inf
        return self.task

    def _serve_task(self, time: float, error: float) -> tuple[int, Phase]:
        """Score the running task and end it when its path has ended."""
        task, slack = self.task, self.period / 100
        if task is None:
            return 0, Phase.IDLE
        moving = task.start - slack <= time <= task.end + slack
        if moving:
            task.score(error)
        lowering = task.kind == "park" and error < -_PARKED
        due = time >= self._task_deadline + _LONGEST_LOWERING * lowering - slack
        if due and task.kind == "calibrate":
            self._excite()
        elif due:
            self._end_task(None)
            if self.mode is Mode.PARKING:
                self._disable("")
        return task.id, Phase.MOTION if moving else Phase.APPROACH

    def _end_task(self, error: str | None) -> None:
        if self.task:
            self.task.finish(error)
            self.task = None

    def _trip(self, fault: Fault) -> None:
        self._safety.trip(fault)
        self._let_go("; ".join(fault))

    def _disable(self, reason: str) -> None:
        if not self.mode.limp:
            self._safety.enter(Mode.DISABLED)
        self._let_go(reason)

    def _let_go(self, reason: str) -> None:
        self._pressurising = self._excitation = self._tracker = None
        self._end_task(reason)
