"""Bring the notebooks and Makefile that `airside init` copied up to this release, without losing an edit."""

import json
import logging
import shlex
import shutil
import sys
from itertools import count
from pathlib import Path

from airside.compendium.template import PROGRAMS, RECORD, digest, record, shipped
from airside.core.errors import InputError
from airside.core.folders import compendium_around, shipped_root

FIRST_RELEASE = Path(__file__).with_name("first_release.json")  # the record of release 0.1.0, which wrote none
COPIES = "before-upgrade"

log = logging.getLogger(__name__)


def upgrade_compendium(directory: Path) -> None:
    """Replace the programs that this release has changed. Studies, data, figures and `local.mk` are left alone."""
    if not ((directory / "data" / "studies").is_dir() and (directory / "notebooks").is_dir()):
        raise InputError(
            f"{directory} is not a compendium: it lacks notebooks or data/studies. `airside init` makes one"
        )
    if _is_clone(directory):
        raise InputError(f"{directory} is a clone of airside itself, which git keeps current")
    original, new = _recorded(directory), shipped(PROGRAMS)
    wanted = {name: digest(content) for name, content in new.items()}
    found = {file.relative_to(directory).as_posix(): file for pattern in PROGRAMS for file in directory.glob(pattern)}
    present = {name: digest(found[name].read_bytes()) for name in sorted(found) if name in original | wanted}
    outdated = [name for name in present if wanted.get(name) not in (present[name], original.get(name, ""))]
    edited = [name for name in outdated if present[name] != original.get(name)]
    added = [name for name in wanted if name not in present]
    _keep_copies(directory, edited)
    for name in outdated + added:
        if name in new:
            (directory / name).write_bytes(new[name])
        else:
            (directory / name).unlink()
    (directory / RECORD).write_bytes(record(new))
    own = sorted(file.name for file in directory.glob("notebooks/*.ipynb") if f"notebooks/{file.name}" not in new)
    done = {
        "Replaced": [name for name in outdated if name in new],
        "Removed": [name for name in outdated if name not in new],
        "Added": added,
        "Left as they are; the changelog says which of their imports have moved": own if outdated else [],
    }
    lines = [f"{action}: {', '.join(names)}" for action, names in done.items() if names]
    log.info("%s", "\n".join(lines) or f"{directory} is up to date.")


def stop_if_outdated() -> None:
    """Exit with one line if the working directory is in a compendium that an earlier release made."""
    root = compendium_around(Path.cwd())
    if root is None or _is_clone(root) or not (root / "Makefile").is_file():
        return
    if _recorded(root) != json.loads(record(shipped(PROGRAMS))):
        sys.exit(f"airside: an earlier release made this compendium; run: airside upgrade {shlex.quote(str(root))}")


def _is_clone(directory: Path) -> bool:
    return (directory / "lib" / "airside").is_dir() or directory.resolve() == shipped_root().resolve()


def _recorded(directory: Path) -> dict[str, str]:
    """The checksum of each program as it was shipped."""
    file = directory / RECORD if (directory / RECORD).is_file() else FIRST_RELEASE
    try:
        return dict(json.loads(file.read_bytes()))
    except ValueError, TypeError:
        raise InputError(f"{file} is damaged. Delete it, and run `airside upgrade` again") from None


def _keep_copies(directory: Path, names: list[str]) -> None:
    """Copy edited files into a folder that no earlier upgrade has used."""
    if not names:
        return
    candidates = (directory / (COPIES if number == 1 else f"{COPIES}-{number}") for number in count(1))
    folder = next(candidate for candidate in candidates if not candidate.exists())
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(directory / name, folder / name)
    log.warning("You had edited these, so your versions are kept in %s: %s", folder, ", ".join(names))
