"""Read one input file: from its bytes, through its container and its layout, to checked rows."""

import errno
from collections.abc import Iterable

from augment.base.errors import AugmentError
from augment.base.files import fingerprint
from augment.base.terminal import printable
from augment.corpus.recognise import REBUILD
from augment.reading.bare import BareReader, NotBareError
from augment.reading.checks.checker import FileChecker
from augment.reading.checks.sound_part import SoundPart
from augment.reading.collector import Collector
from augment.reading.columns import Columns
from augment.reading.containers.arrow import read_shard
from augment.reading.containers.detect import ContainerReader, NotTextError
from augment.reading.containers.parts import Part
from augment.reading.inputs import DATA_EXTENSIONS, Input
from augment.reading.layouts.detect import LayoutReader
from augment.reading.options import ReadOptions
from augment.reading.passage_files import PassageFiles
from augment.reading.records import BrokenFileError, Item, NotADatasetError, Problem, UnreadableFileError
from augment.reading.report import InputFile, ReadReport, Rejection
from augment.reading.sound_parts import MapParts, map_here, pass_sound_parts
from augment.reading.spool import Spool
from augment.reading.store import no_room


def read_questions(
    source: Input,
    columns: Columns,
    options: ReadOptions,
    collector: Collector,
    report: ReadReport,
    map_parts: MapParts,
) -> None:
    location = source.location
    container = ContainerReader(columns, options.encoding)
    try:
        with location.open() as stream:
            sha256, size = fingerprint(stream)
            if source.sha256 not in (None, sha256):
                raise AugmentError(f"{location} is damaged: it is not the shard that was written. {REBUILD}")
            file = InputFile(str(location), source.domain, "corpus", sha256, size)
            items: Iterable[Item | Part]
            if source.sha256:
                from augment.reading.sound_rows import pass_sound_rows

                items = pass_sound_rows(read_shard(stream, size), source, file, columns, collector, report)
            else:
                items = container.read_in_parts(stream, size)
            layout = read_items(items, source, file, columns, options, collector, report, map_parts)
        if not source.sha256:
            file.format = f"{layout} ({container.name})"
        report.sources.append(source)
    except UnreadableFileError as error:
        is_foreign = isinstance(error, NotTextError) and not DATA_EXTENSIONS.search(location.name)
        if not (source.in_folder and (is_foreign or isinstance(error, NotADatasetError))):
            hint = (
                " If it is prose, `generate --ops cloze` makes questions from it." if source.is_prose else ""
            )
            raise AugmentError(f"{location}: {error}{hint}") from None
        report.notes.append(f"Passed over {location}: {error}")
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise no_room(error) from None
        raise AugmentError(f"{location} cannot be read: {printable(str(error))}") from None


def read_items(
    items: Iterable[Item | Part],
    source: Input,
    file: InputFile,
    columns: Columns,
    options: ReadOptions,
    collector: Collector,
    report: ReadReport,
    map_parts: MapParts = map_here,
) -> str:
    """Check and collect the values of one input, from a file or from memory. Return their layout's name."""
    passage_files = PassageFiles(source, options.encoding)
    layout, checker = LayoutReader(columns), FileChecker(options, passage_files.text_of, collector.store)
    try:
        for result in layout.read(pass_sound_parts(items, source, options, layout, checker, map_parts)):
            checker.add(result)
    except BrokenFileError as error:
        if not options.skip_invalid:
            raise
        checker.add(Problem("the rest of the file", "", str(error), "null"))

    report.inputs.append(file)
    passage_files.add_to(report)
    for checked in checker:
        if isinstance(checked, Problem):
            file.rejected += 1
            report.rejections.append(Rejection(file.path, checked), len(checked.record))
        elif isinstance(checked, SoundPart):
            collector.add_part(checked, source, file)
        else:
            collector.add(checked, source, file)
    report.notes += [f"{file.path}: {note}" for note in checker.notes]
    return layout.name


def read_bare(source: Input, options: ReadOptions, collector: Collector, report: ReadReport) -> bool:
    """Return whether the file was one of bare passages."""
    location, reader = source.location, BareReader(options)
    problems: Spool[Problem] = Spool()
    try:
        with location.open() as stream:
            sha256, size = fingerprint(stream)
            for result in reader.read(location.name, stream, size):
                if isinstance(result, Problem):
                    problems.append(result, len(result.record))
                else:
                    collector.add_bare(*result, source.domain)
    except NotBareError:
        return False
    except (UnreadableFileError, OSError) as error:
        raise AugmentError(f"{location}: {printable(str(error))}") from None
    file = InputFile(str(location), source.domain, reader.name, sha256, size, rejected=len(problems))
    report.inputs.append(file)
    report.sources.append(source)
    for problem in problems:
        report.rejections.append(Rejection(file.path, problem), len(problem.record))
    return True
