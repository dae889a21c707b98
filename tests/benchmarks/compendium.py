"""The demo through Make, from nothing, in a new compendium."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import nbformat

from airside.compendium.template import create
from measure import Timing, seconds


def notebooks():
    variables = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "ONLY")}
    with tempfile.TemporaryDirectory() as folder:
        create(Path(folder))

        def make(*arguments):
            subprocess.run(["make", "-s", "-C", folder, *arguments], env=variables, check=True)

        whole = seconds(partial(make, "all"))
        executed = {file.name[:2]: nbformat.read(file, 4) for file in sorted(Path(folder).glob("build/demo/*.ipynb"))}
        each = ", ".join(f"{name}: {book.metadata.papermill.duration:.0f} s" for name, book in executed.items())
        return [
            Timing("`make all`, from nothing", None, whole, note=f"demo, quick; two notebooks at a time, {each}"),
            Timing("`make all`, with nothing to do", None, seconds(partial(make, "all"))),
        ]


BENCHMARKS = {"notebooks": notebooks}
