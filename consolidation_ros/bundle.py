"""Versioned bundles of arrays: how nets travel between nodes and rest on disk, without pickle."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from consolidation_ros.errors import ConsolidationError

FORMAT = 2


class BundleError(ConsolidationError):
    """Bytes that are not a whole, finite bundle of the kind asked for."""


class Bundle(NamedTuple):
    """JSON-like ``meta`` and named numeric ``arrays``."""

    meta: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def pack(kind: str, meta: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """An ``.npz`` archive with a JSON header; the archive checksums each member."""
    header = json.dumps({"format": FORMAT, "kind": kind, "meta": meta}).encode()
    members: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **arrays}
    buffer = io.BytesIO()
    np.savez(buffer, **members)
    return buffer.getvalue()


def unpack(kind: str, data: bytes) -> Bundle:
    """The inverse of :func:`pack`; refuses damage, another kind, a newer format and NaN."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        version, found, meta = int(header["format"]), header["kind"], dict(header["meta"])
        broken = [name for name, array in arrays.items() if not np.isfinite(array).all()]
    except (zipfile.BadZipFile, ValueError, KeyError, TypeError, EOFError, RuntimeError) as error:
        raise BundleError(f"the {kind} is damaged ({error})") from error
    if version > FORMAT:
        raise BundleError(f"the {kind} has format {version}; upgrade, this release reads {FORMAT}")
    if found != kind:
        raise BundleError(f"expected a {kind} but got a {found}")
    if broken:
        raise BundleError(f"the {kind} has NaN or infinite values in {', '.join(broken)}")
    return Bundle(meta, arrays)
