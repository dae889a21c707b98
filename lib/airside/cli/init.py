"""`airside init`: start a compendium of one's own."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    directory: Annotated[Path, typer.Argument(help="Where to put the notebooks, Makefile and study files.")],
    airport: Annotated[str | None, typer.Option(help="A US airport whose public data to study, such as ORD.")] = None,
    year: Annotated[int | None, typer.Option(help="The year of flights and weather, with --airport.")] = None,
) -> None:
    """Make a new compendium, to run with `make -C DIRECTORY all`. No file is ever overwritten."""
    from airside.template import create

    create(directory, airport, year)
