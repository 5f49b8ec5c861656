"""The long-term memory: a calibration, one net, and the skills that the net holds."""

import hashlib
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from consolidation_ros.arrays import Array
from consolidation_ros.bundle import BundleError, pack, unpack
from consolidation_ros.errors import ConsolidationError
from consolidation_ros.hardware.rig import Rig
from consolidation_ros.learning.calibration import Calibration
from consolidation_ros.learning.mixture import Mixture
from consolidation_ros.learning.net import CascadeNet
from consolidation_ros.learning.rehearsal import Trace
from consolidation_ros.learning.signature import migrated
from consolidation_ros.learning.store import Store

_MIXTURE_ARRAYS = [part.name for part in fields(Mixture)]
_NO_TRACE = Trace(Mixture(np.ones(1), np.zeros((1, 0)), np.zeros((1, 0, 0))), 0, 0.0)


@dataclass(frozen=True, eq=False)
class Skill:
    """A motion's name, its tracking error (rad, rms) when learned, and what rehearses it."""

    name: str
    error: float
    trace: Trace


@dataclass(frozen=True, eq=False)
class Memory:
    """Everything that is kept of one arm. Each change makes a new one, with a higher version.

    Attributes:
        rig: The identity of the rig that it belongs to.
        lesson: The id of the last lesson absorbed, so that one sent again is known.
        signature: Of the lessons since the arm last changed; the next change is noticed against it.
    """

    rig: dict[str, Any]
    calibration: Calibration | None = None
    net: CascadeNet | None = None
    skills: tuple[Skill, ...] = ()
    version: int = 0
    lesson: str = ""
    signature: Array = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def empty(cls, rig: Rig) -> "Memory":
        """The memory of an arm that has done nothing yet."""
        return cls(rig.identity())

    @cached_property
    def id(self) -> str:
        """Changes whenever the net or the calibration does."""
        digest = hashlib.sha256(self.calibration.id.encode() if self.calibration else b"")
        for array in self.net.to_arrays().values() if self.net else ():
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    @property
    def names(self) -> list[str]:
        """The skills' names, in the order in which they were first learned."""
        return [skill.name for skill in self.skills]

    @property
    def units(self) -> int:
        """The net's number of hidden units."""
        return self.net.units if self.net else 0

    def with_calibration(self, calibration: Calibration) -> "Memory":
        """The same skills under a new calibration."""
        return replace(self, calibration=calibration, version=self.version + 1)

    def without(self, name: str) -> "Memory":
        """Stop rehearsing a skill. With the last skill goes the net."""
        if name not in self.names:
            known = ", ".join(self.names) or "none"
            raise ConsolidationError(f"there is no skill '{name}'; the skills are: {known}")
        skills = tuple(skill for skill in self.skills if skill.name != name)
        net = self.net if skills else None
        return replace(self, net=net, skills=skills, version=self.version + 1)

    def without_traces(self) -> "Memory":
        """What a control loop needs: the same id and names, in a size that skills do not grow."""
        skills = tuple(replace(skill, trace=_NO_TRACE) for skill in self.skills)
        return replace(self, skills=skills)

    def check_rig(self, rig: Rig) -> None:
        """Refuse a rig on which this memory's commands would mean something else."""
        identity = rig.identity()
        if differing := sorted(
            k for k in identity | self.rig if identity.get(k) != self.rig.get(k)
        ):
            raise ConsolidationError(
                f"the memory was made for another rig than '{rig.name}' (they differ in "
                f"{', '.join(differing)}); use that rig, or another memory folder"
            )

    def pseudo_inputs(self, count: int, rng: np.random.Generator) -> Array:
        """Inputs (count, d) like those of the skills; no rows if there is no skill."""
        if not self.skills:
            return np.empty((0, self.net.inputs if self.net else 0))
        counts = np.bincount(
            rng.permutation(max(count, len(self.skills)))[:count] % len(self.skills)
        )
        pairs = zip(self.skills, counts, strict=False)
        return np.vstack([skill.trace.mixture.sample(n, rng) for skill, n in pairs if n])

    def saved(self, store: Store) -> "Memory":
        """Save to a store that is open for writing; returns the memory under the store's number."""
        numbered = replace(self, version=store.next_number())
        store.save(numbered.to_bytes())
        return numbered

    def to_bytes(self) -> bytes:
        """The memory as a bundle. The examples that the ``replay`` baseline keeps are left out."""
        meta = {
            "rig": self.rig,
            "calibration": self.calibration.to_meta() if self.calibration else None,
            "skills": [
                {"name": s.name, "error": s.error, "count": s.trace.count, "mse": s.trace.mse}
                for s in self.skills
            ],
            "version": self.version,
            "lesson": self.lesson,
        }
        arrays = {"signature": self.signature, **(self.net.to_arrays() if self.net else {})}
        for name in _MIXTURE_ARRAYS:
            parts = [getattr(skill.trace.mixture, name) for skill in self.skills]
            arrays[name] = np.array(parts, np.float16)
        return pack("memory", meta, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Memory":
        """The inverse of :meth:`to_bytes`; refuses what is damaged, misshapen or not finite."""
        meta, arrays = unpack("memory", data)
        try:
            net = CascadeNet.from_arrays(arrays) if meta["skills"] or "output" in arrays else None
            mixtures = zip(*(arrays[name].astype(float) for name in _MIXTURE_ARRAYS), strict=True)
            skills = tuple(
                _read_skill(entry, Mixture(*parts))
                for entry, parts in zip(meta["skills"], mixtures, strict=True)
            )
            if net and skills and arrays["means"].shape[-1] != net.inputs:
                raise ValueError("its skills and its net differ in their number of inputs")
            calibration = meta["calibration"] and Calibration.from_meta(meta["calibration"])
            version, lesson = int(meta["version"]), str(meta["lesson"])
            signature = migrated(arrays["signature"].astype(float), calibration)
            return cls(dict(meta["rig"]), calibration, net, skills, version, lesson, signature)
        except (KeyError, TypeError, ValueError) as error:
            raise BundleError(f"the memory is incomplete ({error})") from error


def _read_skill(entry: dict[str, Any], mixture: Mixture) -> Skill:
    trace = Trace(mixture, int(entry["count"]), float(entry["mse"]))
    return Skill(str(entry["name"]), float(entry["error"]), trace)
