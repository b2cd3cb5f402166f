"""Read one input file: from its bytes, through its container and its layout, to checked rows."""

import errno
import tempfile

from augment.base.errors import AugmentError
from augment.base.files import fingerprint
from augment.base.terminal import printable
from augment.corpus.recognise import REBUILD
from augment.reading.bare import BareReader, NotBareError
from augment.reading.checks.checker import FileChecker
from augment.reading.collector import Collector
from augment.reading.columns import Columns
from augment.reading.containers.detect import ContainerReader, NotTextError
from augment.reading.inputs import DATA_EXTENSIONS, Input
from augment.reading.layouts.detect import LayoutReader
from augment.reading.options import ReadOptions
from augment.reading.progress import Progress
from augment.reading.records import BrokenFileError, NotADatasetError, Problem, UnreadableFileError
from augment.reading.report import InputFile, ReadReport, Rejection
from augment.reading.spool import Spool


def read_questions(
    source: Input,
    columns: Columns,
    options: ReadOptions,
    collector: Collector,
    report: ReadReport,
    progress: Progress,
) -> None:
    location = source.location
    container, layout = ContainerReader(columns, options.encoding), LayoutReader(columns)
    checker = FileChecker(options.locate_by_question)
    try:
        with location.open() as stream:
            sha256, size = fingerprint(stream)
            if source.sha256 not in (None, sha256):
                raise AugmentError(f"{location} is damaged: it is not the shard that was written. {REBUILD}")
            try:
                for result in progress.counting(layout.read(container.read(stream, size))):
                    checker.add(result)
            except BrokenFileError as error:
                if not options.skip_invalid:
                    raise
                checker.add(Problem("the rest of the file", "", str(error), "null"))

        file_format = "corpus" if source.sha256 else f"{layout.name} ({container.name})"
        file = InputFile(str(location), source.domain, file_format, sha256, size)
        report.inputs.append(file)
        report.sources.append(source)
        for checked in checker:
            if isinstance(checked, Problem):
                file.rejected += 1
                report.rejections.append(Rejection(file.path, checked), len(checked.record))
            else:
                collector.add(checked, source, file)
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


def no_room(error: Exception) -> AugmentError:
    return AugmentError(
        f"Large inputs are sorted in {tempfile.gettempdir()}, which cannot be written ({error}). "
        "Free some space there, or set TMPDIR to another folder."
    )
