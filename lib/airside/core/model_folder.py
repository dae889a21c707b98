"""A fitted model on disk: written whole or not at all, and checked when opened.

`manifest.json` names the subfolder that holds the current files, with their checksums. A new model is written
beside the old one and the manifest is then replaced in one step, so a crash at any moment leaves one of the two.
Saves into one folder take turns, and the last one stays.
"""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from airside.core.dependencies import checksum
from airside.core.errors import InputError

FORMAT_VERSION = 2
MANIFEST, ABOUT = "manifest.json", "about.json"
LOCK = ".lock"
_OWN_FOLDER = re.compile(r"(files|\.partial)-[0-9a-f]{12}")


def check_target(directory: Path | str, kind: str) -> None:
    """Refuse a place where saving a `kind` model would fail or destroy something else. Call it before training."""
    directory = Path(directory)
    nearest = next(path for path in (directory, *directory.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write a model to {directory}: {nearest} is not a writable folder")
    if (directory / MANIFEST).exists():
        try:
            held = json.loads((directory / MANIFEST).read_bytes())["kind"]
        except ValueError, KeyError, TypeError:
            if any(_OWN_FOLDER.fullmatch(path.name) for path in directory.iterdir()):
                return  # a damaged model, which fitting again repairs
            raise InputError(f"{directory / MANIFEST} is not an airside model's; choose another folder") from None
        if held != kind:
            raise InputError(f"{directory} holds a {held} model; choose another folder for the {kind} model")


@contextmanager
def saving(directory: Path | str, kind: str, meta: dict[str, Any]) -> Iterator[Path]:
    """Give an empty folder to write files into; on a clean exit they and `meta` become the model in `directory`."""
    directory = Path(directory)
    check_target(directory, kind)
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(directory / LOCK):
        check_target(directory, kind)  # another kind of model may have been saved during the wait
        partial = directory / f".partial-{uuid.uuid4().hex[:12]}"
        partial.mkdir()
        try:
            yield partial
            _write_json(meta, partial / ABOUT)
            _publish(partial, kind)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _publish(partial: Path, kind: str) -> None:
    files = {
        path.relative_to(partial).as_posix(): checksum(path) for path in sorted(partial.rglob("*")) if path.is_file()
    }
    folder = partial.with_name("files-" + hashlib.sha256(json.dumps(files).encode()).hexdigest()[:12])
    manifest = {"format_version": FORMAT_VERSION, "kind": kind, "folder": folder.name, "files": files}
    _write_json(manifest, partial / MANIFEST)
    for name in files:
        _move(partial / name, folder / name)
    _move(partial / MANIFEST, folder.with_name(MANIFEST))
    for path in folder.parent.iterdir():
        if path != folder and _OWN_FOLDER.fullmatch(path.name):
            shutil.rmtree(path, ignore_errors=True)


def _write_json(value: Any, file: Path) -> None:
    file.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8", newline="\n")


def _move(source: Path, target: Path) -> None:
    with source.open("r+b") as stream:
        os.fsync(stream.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def kind_of(directory: Path | str) -> str:
    """Whether a folder holds a capacity, taxi or states model."""
    with _manifest(Path(directory), "`fit`") as manifest:
        return str(manifest["kind"])


def open_model(directory: Path | str, kind: str) -> tuple[dict[str, Any], Path]:
    """The `meta` that was saved with a `kind` model, and the folder that holds its checked files."""
    directory = Path(directory)
    with _manifest(directory, f"`airside {kind} fit`") as manifest:
        if manifest["kind"] != kind:
            raise InputError(f"{directory} holds a {manifest['kind']} model, not a {kind} model")
        folder = directory / manifest["folder"]
        for name, expected in manifest["files"].items():
            if not (folder / name).is_file() or checksum(folder / name) != expected:
                raise InputError(f"the model in {directory} is damaged: {name} is missing or changed; fit it again")
        return json.loads((folder / ABOUT).read_bytes()), folder


@contextmanager
def _manifest(directory: Path, writer: str) -> Iterator[dict[str, Any]]:
    """The manifest of a format that this release reads. A fault in it, or in using it, means a damaged model."""
    if not (directory / MANIFEST).is_file():
        raise InputError(f"{directory} is not a model folder: it has no {MANIFEST}. {writer} writes one")
    try:
        manifest = json.loads((directory / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"the model in {directory} has format version {manifest['format_version']}, newer than the "
                f"{FORMAT_VERSION} that this airside reads; upgrade airside"
            )
        yield manifest
    except InputError:
        raise
    except ValueError, KeyError, TypeError, AttributeError, FileNotFoundError:
        raise InputError(f"the model in {directory} is damaged: {MANIFEST} is unreadable; fit it again") from None
