"""`qa-train ask`: write new questions for passages, and keep those that a reader confirms."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Unpack

import numpy as np

from trainer.data.leaks import asks_the_same
from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.metrics import score_answer
from trainer.data.passages import Piece, pieces_to_ask_about
from trainer.data.questions import Question, Questions
from trainer.data.writing import NothingToWriteError, Write, Written, write_questions
from trainer.display import progress_bar
from trainer.files import AnyPath
from trainer.keywords import AskKeywords
from trainer.model.folder import public_name, refuse_as_output
from trainer.model.reader import Reader
from trainer.options import AskOptions, checked
from trainer.synthesis.answer_candidates import CANDIDATES_PER_READING, choose_candidates
from trainer.synthesis.generator import AnswerCandidate, Generator, can_write
from trainer.synthesis.label import as_model_labelled, taught

# The questions for one answer share one pass of the generator's encoder.
_QUESTIONS_PER_CANDIDATE = 2
_CANDIDATES_AT_ONCE = {"cpu": 32, "cuda": 256}


def ask(
    train: Data,
    *,
    model: AnyPath,
    out: AnyPath,
    unlabelled: Data | None = None,
    held_out: Data | None = None,
    deadline: float | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    write: Write | None = None,
    progress: bool = False,
    **options: Unpack[AskKeywords],
) -> Written:
    """Write a corpus of model-labelled questions on the passages of `train` and `unlabelled`.

    The reader `model` chooses the answers, and a generator that has learnt the style of `train` writes
    questions for them. Rows carry the reader's scores, as those of `label` do. Text that is in `held_out`
    gets no questions, and no more are begun after `deadline`, on time.monotonic's clock.
    """
    settings = checked(AskOptions, options)
    loader = Loader(read, progress)
    questions = loader.labelled(train, "the generator to learn from")
    held = None if held_out is None else loader.questions(held_out)
    text = None if unlabelled is None else loader.passages(unlabelled)
    loader.refuse_to_replace(out)
    for name in (model, settings.generator):
        refuse_as_output(name, out)
    examples = _examples(questions, held, settings)
    most = math.ceil(settings.count / (_QUESTIONS_PER_CANDIDATE * CANDIDATES_PER_READING))
    pieces = pieces_to_ask_about(questions, text, held, most, settings.seed)
    if not pieces:
        raise NothingToWriteError("Every passage shares its text with a held-out one. Give other passages.")
    reader = Reader(model, **settings.reader_options)

    def judged() -> Iterator[tuple[Question, bool]]:
        with progress_bar(progress) as bar:
            task = bar.add_task("Writing questions", total=settings.count)
            for drafts in _drafts(pieces, examples, reader, settings):
                for draft, answer in taught(drafts, reader, settings.temperature):
                    f1, _ = score_answer(answer.text, draft, settings.lang)
                    yield as_model_labelled(draft, answer, reader.name), 100 * f1 >= settings.min_f1
                bar.advance(task, len(drafts))
                if deadline is not None and time.monotonic() > deadline:
                    return

    recorded = {"command": "ask", **settings.decisive}
    recorded |= {"model": public_name(model), "generator": public_name(settings.generator)}
    return write_questions(judged(), out, write, recorded, overwrite)


def _examples(questions: Questions, held_out: Questions | None, settings: AskOptions) -> list[Question]:
    """The questions whose style is learnt."""
    usable = questions[questions.index["answerable"]]
    if held_out:
        usable = usable[~asks_the_same(usable, held_out)]
    examples = list(usable.originals_or_all.sample(settings.lessons or 1024))
    if not examples:
        raise NothingToWriteError(
            "Every training question is unanswerable or held-out, so there is no style to learn. Give others."
        )
    if not can_write(settings.generator, [example.question for example in examples]):
        raise NothingToWriteError(
            f"The generator {settings.generator!r} lacks the characters of your questions. "
            "Give a --generator for their language."
        )
    return examples


def _drafts(
    pieces: Sequence[Piece], examples: Sequence[Question], reader: Reader, settings: AskOptions
) -> Iterator[list[Question]]:
    """Batches of different questions, each with the answer that it was written for."""
    # An exported reader is refused here, before the generator has taken its time to load.
    at_once = _CANDIDATES_AT_ONCE.get(reader.network.device.type, 32)
    generator = Generator(settings.generator, settings.seed, settings.device)
    if settings.lessons:
        prompted = [
            (AnswerCandidate(example.context, *example.spans[0]), example.question) for example in examples
        ]
        generator.learn(prompted, settings.lessons)
    candidates = choose_candidates(pieces, examples, reader, np.random.default_rng(settings.seed))
    wanted = islice(candidates, math.ceil(settings.count / _QUESTIONS_PER_CANDIDATE))
    seen: set[str] = set()
    while batch := list(islice(wanted, at_once)):
        written = generator.ask([candidate for _, candidate in batch], _QUESTIONS_PER_CANDIDATE)
        drafts = (
            _draft(*chosen, text) for chosen, texts in zip(batch, written, strict=True) for text in texts
        )
        new = {draft.id: draft for draft in drafts if draft.id not in seen}
        kept = list(new.values())[: settings.count - len(seen)]
        seen.update(draft.id for draft in kept)
        yield kept


def _draft(piece: Piece, candidate: AnswerCandidate, text: str) -> Question:
    name = "asked-" + hashlib.sha256(f"{text}\0{piece.context}".encode()).hexdigest()[:16]
    spans = [(candidate.start, candidate.end)]
    return Question(
        id=name, source_id=name, question=text, spans=spans, aliases=[], labelled=True, **piece._asdict()
    )
