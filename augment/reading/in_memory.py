"""Read rows in memory, through the layouts and checks that a file's rows go through."""

from collections.abc import Iterable

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.reading.bare import BareReader, NotBareError
from augment.reading.collector import Collector
from augment.reading.columns import Columns
from augment.reading.frames import GivenRows
from augment.reading.inputs import Input
from augment.reading.one_file import read_items
from augment.reading.options import ReadOptions
from augment.reading.records import Item, Problem, UnreadableFileError
from augment.reading.report import InputFile, ReadReport, Rejection

# Rows in memory have no file's name to give their domain.
DOMAIN = "data"


def read_in_memory(
    rows: GivenRows,
    bare_passages: bool,
    columns: Columns,
    options: ReadOptions,
    collector: Collector,
    report: ReadReport,
) -> None:
    nowhere = Location(rows.name, "")
    source = Input(nowhere, nowhere, DOMAIN)
    try:
        file = InputFile(rows.name, DOMAIN, "passages (in memory)", *rows.fingerprint())
        if bare_passages and _read_bare(rows, file, options, collector, report):
            return
        items: Iterable[Item] = rows.items()
        if not isinstance(rows.content, list):
            from augment.reading.sound_rows import pass_sound_rows

            items = pass_sound_rows(rows.batches(), source, file, columns, collector, report)
        layout = read_items(items, source, file, columns, options, collector, report)
        file.format = f"{layout} (in memory)"
    except UnreadableFileError as error:
        raise AugmentError(f"{rows.name.capitalize()}: {error}") from None


def _read_bare(
    rows: GivenRows, file: InputFile, options: ReadOptions, collector: Collector, report: ReadReport
) -> bool:
    """Return whether the rows were passages without questions."""
    reader = BareReader(options)
    try:
        results = [(row, result) for place, row in rows.items() for result in reader.read_value(place, row)]
    except NotBareError:
        return False
    report.inputs.append(file)
    for row, result in results:
        if isinstance(result, Problem):
            file.rejected += 1
            report.rejections.append(Rejection(file.path, result), len(result.record))
        elif "domain" in row and "passage_id" in row:
            # These rows came from `read_passages`, and a copy's `passage_id` names its original.
            domain, passage = (str(row[name] or "") for name in ("domain", "passage_id"))
            collector.add_bare(*result, domain or DOMAIN, passage)
        else:
            collector.add_bare(*result, DOMAIN)
    return True
