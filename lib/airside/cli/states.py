"""`airside states fit` and `airside states predict`."""

import re
from typing import Annotated

import typer

from airside.cli.common import Model, Monthly, write_csv
from airside.errors import InputError

app = typer.Typer(help="Name each airport-month's operational state, and forecast next month's.", no_args_is_help=True)

UntilMonth = Annotated[str | None, typer.Option("--until", help="Use nothing from this month on, such as 2022-01.")]
ReferenceYear = Annotated[int, typer.Option("--reference-year", help="The last normal year: the benchmark for levels.")]


@app.command()
def fit(monthly: Monthly, model: Model, until: UntilMonth = None, reference_year: ReferenceYear = 2019) -> None:
    """Find the three states in monthly traffic, and train the next-month forecaster."""
    from airside.model_folder import check_target
    from airside.states.monitor import Monitor, explain_states
    from airside.tables import read_table

    if until is not None and not re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])(-\d\d([T ].*)?)?", until):
        raise InputError(f"--until takes a month such as 2022-01, not {until!r}")
    check_target(model, "states")
    table = read_table("monthly", monthly)
    table = table[table["month"] < until[:7]] if until else table
    if reference_year != 2019 and reference_year > table["month"].dt.year.max() + 1:
        raise InputError(
            f"the reference year {reference_year} lies beyond the data, which end in {table['month'].max()}"
        )
    monitor = Monitor.fit(table, reference_year)
    explain_states(monitor)
    monitor.save(model)


@app.command()
def predict(model: Model, monthly: Monthly) -> None:
    """Write each airport-month's state and next month's probabilities. New months and airports need no refit."""
    from airside.states.monitor import Monitor, explain_gaps
    from airside.tables import read_table

    monitor, table = Monitor.open(model), read_table("monthly", monthly)
    predicted = monitor.predict(table)
    explain_gaps(monitor, table, predicted)
    write_csv(predicted)
