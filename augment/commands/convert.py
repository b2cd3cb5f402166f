"""`qa-aug convert`: check the data and write it in another format."""

import gzip
import os
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from typing import Literal, TypeAlias

from rich.console import Group, RenderableType
from rich.jupyter import JupyterMixin

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.output import replacing_file
from augment.base.terminal import counted, plain, quoted
from augment.corpus.recognise import refuse_inside_corpus
from augment.corpus.schema import REJECTED
from augment.reading import Data, ReadOptions, ReadReport, Source, open_source
from augment.reading.options import DEFAULT_OPTIONS
from augment.writing import write_corpus
from augment.writing.claims import files_read
from augment.writing.export import as_jsonl, as_mrqa, as_squad

Format: TypeAlias = Literal["parquet", "squad", "jsonl", "mrqa"]

_EXPORTERS = {"squad": as_squad, "jsonl": as_jsonl, "mrqa": as_mrqa}
_FORMAT_OF_SUFFIX: dict[str, Format] = {"json": "squad", "jsonl": "jsonl", "ndjson": "jsonl"}


@dataclass(frozen=True)
class Conversion(JupyterMixin):
    """`rejected` is the file that lists the records left out, where there were any."""

    out: str
    to: Format
    report: ReadReport
    rejected: str | None

    def __rich__(self) -> RenderableType:
        kind = "a corpus" if self.to == "parquet" else self.to
        lines = [f"Wrote {counted(self.report.questions, 'question')} to {self.out} as {kind}."]
        if self.rejected:
            lines.append(f"The records that were left out are in {self.rejected}.")
        return Group(self.report, *map(plain, lines))


def convert(
    data: Data,
    out: str | os.PathLike[str],
    *,
    to: Format | None = None,
    overwrite: bool = False,
    read: ReadOptions = DEFAULT_OPTIONS,
) -> Conversion:
    """Write `data` as a Parquet corpus, or as one SQuAD, JSON Lines or MRQA file. Nothing is lost.

    Without `to`, .json means SQuAD, .jsonl JSON Lines and any other name a corpus. A final .gz compresses.

    >>> convert("export.xlsx", "train.json")
    """
    target = Location.parse(out)
    to = to or _FORMAT_OF_SUFFIX.get(target.name.lower().removesuffix(".gz").rpartition(".")[2], "parquet")
    if to != "parquet" and to not in _EXPORTERS:
        raise AugmentError(f"There is no format {quoted(to)}. Choose from: parquet, {', '.join(_EXPORTERS)}.")

    with open_source(data, read) as source:
        report = source.report
        if to == "parquet":
            options = {"command": "convert", **asdict(read)}
            write_corpus(source.batches(), out, report=report, options=options, overwrite=overwrite)
            rejected = target / REJECTED
        else:
            rejected = _export(source, to, target, overwrite)
    return Conversion(target.shown, to, report, rejected.shown if report.rejections else None)


def _export(source: Source, to: Format, target: Location, overwrite: bool) -> Location:
    """Return the place of the rejected records, from which an overwrite removes those of an earlier run."""
    report, suffix = source.report, f".{REJECTED}"
    beside = [suffix] if report.rejections or overwrite else []
    refuse_inside_corpus(target)
    with replacing_file(target, files_read(report), overwrite=overwrite, beside=beside) as output:
        name = output.target.name
        if report.rejections:
            with output.create(output.new / f"{name}{suffix}") as file:
                report.write_rejected(file)
        rows = (row for table in source.batches() for row in table.to_pylist())
        with output.create(output.new / name) as file:
            # With no name and no time in gzip's header, the same input gives the same bytes.
            is_gzip = target.name.lower().endswith(".gz")
            with gzip.GzipFile("", "wb", 6, file, mtime=0) if is_gzip else nullcontext(file) as stream:
                stream.writelines(_EXPORTERS[to](rows, report))
    return output.root / f"{name}{suffix}"
