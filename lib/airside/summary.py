"""What notebook 15 writes about a whole study: its findings, and the record of how they were made."""

import hashlib
import json
import platform
from dataclasses import asdict
from importlib.metadata import version

import pandas as pd

from airside.dependencies import checksum, package_versions
from airside.findings import VERDICTS, Headline, markdown_table, markdown_text
from airside.run import Run
from airside.study import KINDS

PAPERS = {
    "capacity": "ST-GTNet: A Spatio-Temporal Graph Attention Network for Dynamic Airport Capacity Prediction",
    "taxi": "Additional Taxi-Out Time Prediction for Flights at Busy Airports by Fusing Flow Control Information",
    "states": "Identification, Evolution, and Temporal Classification of Operational States at Major Japanese Airports",
}


def headline_frame(headlines: dict[str, Headline]) -> pd.DataFrame:
    """One row a part."""
    return pd.DataFrame([{"part": part, **asdict(headline)} for part, headline in headlines.items()])


def findings_page(run: Run, claims: dict[str, pd.DataFrame], headlines: pd.DataFrame) -> str:
    """`findings.md`: the headline results, then each paper's claims with their verdicts."""
    study = run.study
    title, credit = markdown_text(study.title), markdown_text(study.credit)
    shown = headlines.round(3).rename(columns={"baseline_value": "its value", "interval": "paired difference"})
    sections = [
        f"# Findings: {title}\n",
        f"From **{study.data}** data, by `make all STUDY={study.name} EFFORT={run.effort}`. {credit}".strip(),
        "The papers used other airports, so a claim that does not hold here may still be true of theirs.\n",
        "## The default recipe against its baseline\n",
        markdown_table(shown),
    ]
    for part, table in claims.items():
        tally = "; ".join(f"{verdict}: {(table.verdict == verdict).sum()}" for verdict in VERDICTS.values())
        sections += [f"## {part.capitalize()}\n", f"Claims of *{PAPERS[part]}* ({tally}).\n", markdown_table(table)]
    return "\n".join(sections)


def provenance(run: Run) -> str:
    """`provenance.json`: settings with their seeds, each notebook's effort, input checksums and package versions."""
    study = run.study
    receipts = sorted(file for file in run.processed.glob("*.receipt.json") if file.name < run.notebook)
    tables = {kind: table for kind in KINDS if (table := run.table(kind)) is not None}
    record = {
        "study": study.model_dump(mode="json", exclude={"tables"}, exclude_none=True),
        "effort": {file.name.partition(".")[0]: json.loads(file.read_bytes())["effort"] for file in receipts},
        "input_files_sha256": {file.name: checksum(file) for file in study.input_files()},
        "clean_tables": {
            kind: {"rows": len(table), "sha256": _table_checksum(table)} for kind, table in tables.items()
        },
        "versions": {"python": platform.python_version(), "airside": version("airside"), **package_versions()},
    }
    return json.dumps(record, indent=1) + "\n"


def _table_checksum(table: pd.DataFrame) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes()).hexdigest()
