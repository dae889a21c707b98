"""Finished work kept on disk, under a key that changes with its data, settings, code and packages."""

import io
import os
import pickle
import sys
import time
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import joblib

from airside.core.dependencies import checksum, library_files, package_versions

_STARTED = time.time()
_SWITCHES = ("AIRSIDE_BF16", "CUDA_VISIBLE_DEVICES")


class _ModuleSpy(pickle.Pickler):
    """Notes the module of every function and class inside a value."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), protocol=5, buffer_callback=lambda _: None)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        self.modules.add(getattr(value, "__module__", None) or "")
        return NotImplemented


def fingerprint(value: Any, modules: Iterable[str] = ()) -> str | None:
    """A key for `value` and for the code behind `modules` and behind any function or object inside it.

    It is None when the files cannot vouch for the code that is running: one was edited since this process
    started, or a function was defined in a notebook.
    """
    spy = _ModuleSpy()
    try:
        spy.dump(value)
    except pickle.PicklingError, AttributeError:  # a lambda or a local function
        return None
    names = spy.modules | set(modules)
    outside = (getattr(sys.modules.get(name), "__file__", None) for name in sorted(names))
    files = [*library_files(names), *(Path(file) for file in outside if file and file.endswith(".py"))]
    if "__main__" in names or any(file.stat().st_mtime > _STARTED for file in files):
        return None
    switches = [os.environ.get(name) for name in _SWITCHES]
    return joblib.hash([value, sorted({checksum(file) for file in files}), package_versions(), switches])


def store(value: Any, file: Path) -> None:
    """Write an entry whole or not at all."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f"{uuid.uuid4().hex}.partial")
    partial.write_bytes(pickle.dumps(value, protocol=5))
    partial.replace(file)


def recall(file: Path) -> Any:
    """Read an entry that `store` wrote."""
    return pickle.loads(file.read_bytes())
