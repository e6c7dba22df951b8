"""Reads the runs, and writes the report's files."""

import os
from pathlib import Path

from tfadv.core.errors import InputError
from tfadv.core.files import write_text
from tfadv.data.runs import find_runs
from tfadv.experiments.report.config import ReportConfig
from tfadv.experiments.report.contents import short_report, whole_report
from tfadv.experiments.report.document import Paragraph, Picture
from tfadv.experiments.report.groups import studies_of
from tfadv.experiments.report.page import as_html
from tfadv.experiments.report.spreadsheet import as_csv
from tfadv.experiments.report.text import as_markdown, as_plain_text


def write_report(config: ReportConfig) -> str:
    """Returns the text for the terminal."""
    output = Path(config.output or config.dirs[0])
    runs = find_runs(config.dirs)
    if os.path.exists(output) and not os.path.isdir(output):
        raise InputError(f"--output={output} is a file. Give a folder.")
    if all(run.command is None for run in runs):
        raise InputError(f"No run can be read. {runs[0].problems[0]}")
    studies = studies_of(runs, config)
    if not studies:
        raise InputError("This tfadv does not know the command that made these runs. Give --metric.")
    blocks = list(whole_report(studies, runs))
    files = {block.file_name: block.svg for block in blocks if isinstance(block, Picture)}
    files |= {
        "report.csv": as_csv(studies),
        "report.md": as_markdown(blocks),
        "report.html": as_html(blocks),
    }
    try:
        output.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            write_text(output / name, text)
    except OSError as error:
        raise InputError(
            f"The report cannot be written into {output}: {error.strerror}. Give another --output."
        ) from error
    closing = Paragraph(f"Wrote report.html, report.md and report.csv into {output}")
    return as_plain_text([*short_report(studies, runs), closing])
