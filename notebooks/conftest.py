"""How nbval runs the notebooks: from nothing, in a scratch folder, comparing plain text only."""

import os
import shutil
from pathlib import Path

import pytest

SCRATCH = Path(__file__).parents[1] / "build" / "nbval"
LAST = ("15_findings.ipynb", "16_explorer.ipynb", "test_references.py")


def pytest_collectstart(collector):
    # Progress goes to stderr. Tables are HTML, and test_references.py compares them with a tolerance.
    if collector.path.suffix == ".ipynb":
        collector.skip_compare += ("stderr", "text/html")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if os.environ.get("AIRSIDE_OUTPUT") != str(SCRATCH):
        shutil.rmtree(SCRATCH, ignore_errors=True)
        os.environ["AIRSIDE_OUTPUT"] = str(SCRATCH)


def pytest_runtest_teardown(item, nextitem):
    if nextitem is None or nextitem.path.parent != item.path.parent:  # this worker goes on to other tests
        os.environ.pop("AIRSIDE_OUTPUT", None)


def pytest_collection_modifyitems(items):
    # As in the Makefile, the findings and the explorer follow all other notebooks. The references come last.
    items.sort(key=lambda item: item.path.name in LAST)
