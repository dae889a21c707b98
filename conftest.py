"""How `make test` shares the cores between pytest-xdist's workers."""

import os

import pytest

if "PYTEST_XDIST_WORKER" in os.environ:  # threads that wait for a core which another worker holds are very slow
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, and notebooks read each other's results, so each set stays on one worker."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "notebooks" else f"{folder}-{item.path.stem}"))
