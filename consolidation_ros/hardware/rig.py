"""What an owner knows of an arm: its valves, how its signals are scaled, and its limits."""

import math
from dataclasses import dataclass, field, fields
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from consolidation_ros.arrays import clip
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.hardware.protocol import FLOW_VALVE, FULL_SCALE, REGULATORS, State
from consolidation_ros.resources import locate, shipped_files

FORMAT = 1
SPOOL_CLOSED = 32768
VALVE_CODES = {"flow": FLOW_VALVE, "regulators": REGULATORS}
# A rig file's keys end in their unit; this is each unit in SI.
_UNITS = {"deg": math.pi / 180, "deg_s": math.pi / 180, "deg_s2": math.pi / 180, "kpa": 1000.0}
# A broken wire reads 0 or full scale, so the stops must lie this share of the scale inside them.
RAIL_MARGIN = 0.02


class Reading(NamedTuple):
    """The sensors in SI: rad, and Pa gauge."""

    angle: float
    pressure_a: float
    pressure_b: float
    supply: float


def _quantity(unit: str, meaning: str) -> Any:
    return field(metadata={"unit": unit, "meaning": meaning})


@dataclass(frozen=True)
class Rig:
    """One arm, in rad, s and Pa gauge. Flexing raises the angle, and chamber a flexes."""

    name: str
    joint: str
    valves: Literal["flow", "regulators"]
    angle_at_zero: float = _quantity("deg", "the angle at which the sensor would read 0")
    angle_at_full: float = _quantity("deg", "and at which it would read full scale")
    pressure_at_zero: float = _quantity("kpa", "the same for all three pressure sensors, gauge")
    pressure_at_full: float = _quantity("kpa", "their full scale")
    regulator_at_full: float = _quantity("kpa", "regulators: the set-point at full output")
    lower_stop: float = _quantity("deg", "the mechanical stop of the straight arm")
    upper_stop: float = _quantity("deg", "and of the flexed arm")
    lower_limit: float = _quantity("deg", "motions stay above this")
    upper_limit: float = _quantity("deg", "and below this")
    max_speed: float = _quantity("deg_s", "faster motions are refused")
    max_acceleration: float = _quantity("deg_s2", "for approaches and --fit")
    max_pressure: float = _quantity("kpa", "more in either chamber is a fault")
    min_supply: float = _quantity("kpa", "less is a fault")
    mean_pressure: float = _quantity("kpa", "regulators: both set-points at rest")
    pressure_swing: float = _quantity("kpa", "regulators: how far each departs from the mean")

    def __post_init__(self) -> None:
        if not isinstance(self.valves, str) or self.valves not in VALVE_CODES:
            raise ConsolidationError(f"valves must be flow or regulators, not {self.valves!r}")
        if not isinstance(self.joint, str) or not self.joint:
            raise ConsolidationError(f"joint must be a name, not {self.joint!r}")
        for name in _QUANTITIES:
            if not math.isfinite(getattr(self, name)):
                raise ConsolidationError(f"{_key(name)} must be a finite number")
        for name in ("max_speed", "max_acceleration", "min_supply", "pressure_swing"):
            if getattr(self, name) <= 0:
                raise ConsolidationError(f"{self._show(name)} must be above 0")
        self._check_rising("lower_stop", "lower_limit", "upper_limit", "upper_stop")
        self._check_rising("pressure_at_zero", "min_supply", "pressure_at_full")
        self._check_rising("pressure_at_zero", "max_pressure", "pressure_at_full")
        if self.valves == "regulators":
            self._check_rising("mean_pressure", "regulator_at_full")
            top = min(self.mean_pressure + self.pressure_swing, self.regulator_at_full)
            if self.pressure_swing > self.mean_pressure or top >= self.max_pressure:
                raise ConsolidationError(
                    f"{self._show('mean_pressure')} ± {self._show('pressure_swing')} must lie "
                    f"from 0 to below {self._show('max_pressure')}"
                )
        low, high = sorted((self.angle_at_zero, self.angle_at_full))
        margin = RAIL_MARGIN * (high - low)
        for name in ("lower_stop", "upper_stop"):
            if not low + margin <= getattr(self, name) <= high - margin:
                raise ConsolidationError(
                    f"{self._show(name)} must lie {RAIL_MARGIN:.0%} inside the sensor's range, "
                    f"{self._show('angle_at_zero')} to {self._show('angle_at_full')}, "
                    "or a broken wire would pass for an angle"
                )

    def _check_rising(self, *names: str) -> None:
        for low, high in pairwise(names):
            if getattr(self, low) >= getattr(self, high):
                raise ConsolidationError(f"{self._show(low)} must be below {self._show(high)}")

    def _in_file_units(self, name: str) -> float:
        return round(float(getattr(self, name)) / _UNITS[_QUANTITIES[name]["unit"]], 6)

    def _show(self, name: str) -> str:
        return f"{_key(name)} ({self._in_file_units(name):g})"

    def read(self, state: State) -> Reading:
        """A frame's readings in SI."""
        zero = self.pressure_at_zero
        step = (self.pressure_at_full - zero) / FULL_SCALE
        span = self.angle_at_full - self.angle_at_zero
        return Reading(
            self.angle_at_zero + span * state.angle / FULL_SCALE,
            zero + step * state.pressure_a,
            zero + step * state.pressure_b,
            zero + step * state.supply,
        )

    def counts(self, reading: Reading) -> tuple[int, int, int, int]:
        """The inverse of :meth:`read`; a sensor saturates at the ends of its scale."""
        zero, span = self.pressure_at_zero, self.pressure_at_full - self.pressure_at_zero
        return (
            _count(
                (reading.angle - self.angle_at_zero) / (self.angle_at_full - self.angle_at_zero)
            ),
            _count((reading.pressure_a - zero) / span),
            _count((reading.pressure_b - zero) / span),
            _count((reading.supply - zero) / span),
        )

    def commands(self, u: float, level: float = 1.0) -> tuple[float, float]:
        """The valves' commands for an effort ``u`` from -1 to 1: set-points in Pa, or (spool, 0).

        ``level``, from 0 to 1, scales the regulators' mean pressure, to ramp it up and down.
        """
        u = clip(u, -1.0, 1.0)
        if self.valves == "flow":
            return u, 0.0
        mean, swing, top = (
            level * self.mean_pressure,
            u * self.pressure_swing,
            self.regulator_at_full,
        )
        return clip(mean + swing, 0.0, top), clip(mean - swing, 0.0, top)

    def to_outputs(self, command_a: float, command_b: float) -> tuple[int, int]:
        """Commands as a frame carries them."""
        if self.valves == "flow":
            return SPOOL_CLOSED + round(clip(command_a, -1.0, 1.0) * (SPOOL_CLOSED - 1)), 0
        return _count(command_a / self.regulator_at_full), _count(
            command_b / self.regulator_at_full
        )

    def from_outputs(self, out_a: int, out_b: int) -> tuple[float, float]:
        """The inverse of :meth:`to_outputs`."""
        if self.valves == "flow":
            return max((out_a - SPOOL_CLOSED) / (SPOOL_CLOSED - 1), -1.0), 0.0
        step = self.regulator_at_full / FULL_SCALE
        return out_a * step, out_b * step

    @property
    def middle(self) -> float:
        """The angle half way between the limits."""
        return (self.lower_limit + self.upper_limit) / 2

    def identity(self) -> dict[str, Any]:
        """What a memory must match: all that gives a learned command or angle its meaning."""
        names = ["angle_at_zero", "angle_at_full", "pressure_at_zero", "pressure_at_full"]
        if self.valves == "regulators":
            names += ["regulator_at_full", "mean_pressure", "pressure_swing"]
        return {"valves": self.valves} | {_key(name): self._in_file_units(name) for name in names}


_QUANTITIES = {item.name: item.metadata for item in fields(Rig) if item.metadata}


def _key(name: str) -> str:
    return f"{name}_{_QUANTITIES[name]['unit']}"


def _count(fraction: float) -> int:
    return round(clip(fraction, 0.0, 1.0) * FULL_SCALE)


def load_rig(name_or_path: str | Path) -> Rig:
    """A shipped rig by its name, or a rig file, whose stem becomes the name."""
    path = locate("rig", name_or_path, shipped_rigs())
    try:
        return _parse(path.stem, yaml.safe_load(path.read_bytes()))
    except (ConsolidationError, OSError, yaml.YAMLError) as error:
        raise ConsolidationError(f"rig {path}: {' '.join(str(error).split())}") from error


def shipped_rigs() -> dict[str, Path]:
    """The rigs that come with the package, by name."""
    files = shipped_files("config/*.yaml")
    return {name: files[name] for name in ("android", "cylinder")}


def _parse(name: str, document: object) -> Rig:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ConsolidationError(f"not a rig file with 'format: {FORMAT}'")
    keys = ["format", "joint", "valves", *map(_key, _QUANTITIES)]
    if unknown := [str(key) for key in document if key not in keys]:
        raise ConsolidationError(f"unknown {', '.join(unknown)}; the keys are {', '.join(keys)}")
    if missing := [key for key in keys if key not in document]:
        raise ConsolidationError(f"missing {', '.join(missing)}")
    values = {}
    for quantity, about in _QUANTITIES.items():
        value = document[_key(quantity)]
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise ConsolidationError(f"{_key(quantity)} must be a number, not {value!r}")
        values[quantity] = value * _UNITS[about["unit"]]
    return Rig(name, document["joint"], document["valves"], **values)


def save_rig(rig: Rig, path: str | Path) -> None:
    """Write a rig file, with each key's meaning beside it."""
    head = {"format": FORMAT, "joint": rig.joint, "valves": rig.valves}
    lines = [
        f"{_key(name)}: {rig._in_file_units(name):f}".rstrip("0").rstrip(".").ljust(32)
        + f" # {about['meaning']}\n"
        for name, about in _QUANTITIES.items()
    ]
    Path(path).write_text(yaml.safe_dump(head, sort_keys=False) + "".join(lines), encoding="utf-8")
