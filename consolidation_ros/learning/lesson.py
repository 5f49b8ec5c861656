"""What the short-term learner hands to consolidation when it has become an expert."""

import math
import uuid
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from consolidation_ros.arrays import Array
from consolidation_ros.bundle import BundleError, pack, unpack
from consolidation_ros.errors import ConsolidationError

_ARRAYS = ("inputs", "targets", "signature", "chambers")
_META = ("name", "gain", "error", "arm_changed", "id")


@dataclass(frozen=True, eq=False)
class Lesson:
    """One skill as examples: the paper's set A.

    Attributes:
        name: The skill's name; a known one refines that skill.
        inputs: (n, d) inputs of the nets along the motion.
        targets: (n,) command u of both nets together.
        gain: Angle (rad) that one unit of u is worth.
        error: The expert's tracking error (rad, rms).
        arm_changed: The arm is no longer the one that the old skills were learned on.
        signature: (s,) the change detector's statistics of the arm during practice.
        chambers: (2, 3) a changed arm's chambers behind a flow valve, or else no rows.
        id: Tells a lesson that is sent again from a new one.
    """

    name: str
    inputs: Array
    targets: Array
    gain: float
    error: float
    arm_changed: bool = False
    signature: Array = field(default_factory=lambda: np.zeros(0))
    chambers: Array = field(default_factory=lambda: np.zeros((0, 3)))
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise ConsolidationError("a lesson needs a name")
        shape = self.inputs.shape
        if len(shape) != 2 or 0 in shape or self.targets.shape != shape[:1]:
            raise ConsolidationError(f"lesson '{self.name}' needs one target for each input row")
        if not all(np.isfinite(getattr(self, key)).all() for key in _ARRAYS):
            raise ConsolidationError(f"lesson '{self.name}' has NaN or infinite values")
        if self.chambers.shape not in ((0, 3), (2, 3)):
            raise ConsolidationError(f"lesson '{self.name}' has misshapen chambers")
        if not (0 < self.gain < math.inf and 0 <= self.error < math.inf):
            raise ConsolidationError(f"lesson '{self.name}' has an impossible gain or error")

    def to_bytes(self) -> bytes:
        """The lesson as a bundle."""
        meta = {key: getattr(self, key) for key in _META}
        meta.update(gain=float(self.gain), error=float(self.error))
        meta.update(arm_changed=bool(self.arm_changed))
        return pack("lesson", meta, {key: getattr(self, key) for key in _ARRAYS})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Lesson":
        """The inverse of :meth:`to_bytes`."""
        meta, arrays = unpack("lesson", data)
        try:
            values: dict[str, Any] = {key: arrays[key].astype(float) for key in _ARRAYS}
            return cls(**values, **{key: meta[key] for key in _META})
        except (KeyError, TypeError) as error:
            raise BundleError(
                f"the lesson is incomplete ({error}); run one release on all hosts"
            ) from error
