"""Gather every input's checked records into one store, under ids that are unique."""

import hashlib
import json
from functools import lru_cache

from augment.base.arrays import list_lengths, to_flags
from augment.corpus.schema import COPY_SUFFIX, NO_QUESTION, ORIGINAL, copy_number, passage_id
from augment.reading.checks.sound_part import SoundPart
from augment.reading.inputs import Input
from augment.reading.layouts.rows import to_json
from augment.reading.records import Checked, Record
from augment.reading.report import InputFile, ReadReport, RenamedId, Repair
from augment.reading.store import HeldChunk, Store
from augment.reading.tables import Row


class Collector:
    def __init__(self, report: ReadReport) -> None:
        self.store = Store()
        self._report = report
        self._passage_id = lru_cache(maxsize=1)(passage_id)
        self.highest_copy_number = 0
        # Where each question was in its input, by its id. Only a caller that needs it sets a dict here.
        self.places: dict[str, str] | None = None

    def add(self, checked: Checked, source: Input, file: InputFile) -> None:
        record = checked.record
        domain = domain_of(record, source.domain, source.domain_is_given)
        source_id, passage, op = record.lineage or ("", "", ORIGINAL)
        if op != ORIGINAL and self._report.renamed_ids:
            # Where an original was given a new id, its copies' `source_id` must change with it.
            renamed = _suffixed(source_id, domain, passage or self._passage_id(record.context))
            source_id = renamed if self.store.has_id(renamed) else source_id

        given_id, question_id = record.id, id_of(record)
        self._report.made_ids += not given_id
        if self.store.has_id(question_id):
            question_id = self._unused_id(question_id, domain, passage or self._passage_id(record.context))
            if given_id:
                record.meta = to_json(record.place, {"original_id": given_id} | json.loads(record.meta))
                self._report.renamed_ids.append(RenamedId(file.path, given_id, question_id))
        if self.places is not None:
            self.places[question_id] = record.place
        if COPY_SUFFIX in question_id:
            self.highest_copy_number = max(self.highest_copy_number, copy_number(question_id))

        self.store.add(domain, record.context, row_of(checked, question_id, source_id, passage, op))

        file.questions += 1
        if not checked.answers:
            file.unanswerable += checked.labelled
            file.unlabelled += not checked.labelled
        elif checked.repairs:
            self._note_repairs(checked, question_id, file)

    def add_chunk(self, held: HeldChunk, file: InputFile) -> bool:
        """Add sound rows that the store holds, unless an id repeats. Return whether they were."""
        chunk = self.store.read(held)
        ids = chunk["id"].to_pylist()
        if not self.store.add_chunk(held, ids):
            return False
        numbers = [copy_number(each) for each in ids if COPY_SUFFIX in each]
        self.highest_copy_number = max([self.highest_copy_number, *numbers])
        labelled, counts = to_flags(chunk["labelled"]), list_lengths(chunk["answers"].field("text"))
        file.questions += len(chunk)
        file.unanswerable += int((labelled & (counts == 0)).sum())
        file.unlabelled += int((~labelled).sum())
        return True

    def add_part(self, part: SoundPart, source: Input, file: InputFile) -> None:
        """Add the part whole or, where one of its ids is taken, question by question."""
        if self.places is None and self.add_chunk(part.held, file):
            self._report.made_ids += part.rows.made_ids
        else:
            for checked in part.questions(self.store):
                self.add(checked, source, file)

    def add_bare(self, title: str, context: str, domain: str, passage: str = "") -> None:
        """Hold a passage that has no questions, as one row whose question is empty."""
        row_id = f"passage-{_digest(domain, context)[:32]}"
        if not self.store.has_id(row_id):
            lineage = (row_id, passage, ORIGINAL)
            self.store.add(domain, context, (row_id, title, NO_QUESTION, (), (), False, [], *lineage, "{}"))

    def follows_renamed(self, source_id: str, domain: str, passage: str) -> bool:
        """Whether the original of a copy with this lineage has been given another id."""
        return self.store.has_id(_suffixed(source_id, domain, passage))

    def _unused_id(self, taken: str, domain: str, passage: str) -> str:
        """The suffix comes from the passage, so it is the same however the file is later cut or ordered."""
        candidate = _suffixed(taken, domain, passage)
        while self.store.has_id(candidate):
            candidate += f"-{self._report.questions + 1}"
        return candidate

    def _note_repairs(self, checked: Checked, question_id: str, file: InputFile) -> None:
        file.repaired += 1
        for place, given, (text, start, kind) in checked.repairs:
            repair = Repair(file.path, place, question_id, kind, given.text, given.start, text, start)
            self._report.repairs.append(repair, 2 * len(text))
            self._report.repair_counts[kind] += 1


def domain_of(record: Record, files_domain: str, is_given: bool) -> str:
    return files_domain if is_given else record.domain or files_domain


def id_of(record: Record) -> str:
    return record.id or _digest(record.context, record.question)[:16]


def row_of(
    checked: Checked, question_id: str, source_id: str = "", passage: str = "", op: str = ORIGINAL
) -> Row:
    record, answers = checked.record, checked.answers
    texts, starts, _, _ = zip(*answers, strict=True) if answers else ((), (), (), ())
    aliases = record.aliases and [alias for alias in dict.fromkeys(record.aliases) if alias not in texts]
    row = (question_id, record.title, record.question, texts, starts, checked.labelled, aliases)
    return (*row, question_id if op == ORIGINAL else source_id, passage, op, record.meta)


def _suffixed(question_id: str, domain: str, passage: str) -> str:
    return f"{question_id}~{_digest(domain, passage)[:6]}"


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
