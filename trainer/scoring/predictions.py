"""Write and read predictions as JSON, CSV or Parquet."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import product
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from trainer.data.questions import Questions
from trainer.errors import TrainerError
from trainer.files import replacing
from trainer.model.decoding import Answer

SUFFIXES = (".json", ".csv", ".parquet")
_CSV_HEADER = ["Id", "Predicted"]
_DETAILS_HEADER = ["Id", "Question", "Predicted", "Gold", "Score", "Start", "End", "Passage"]
_MOST_TITLE_LINES = 50
# A spreadsheet runs such a cell unless an apostrophe precedes it. Counting the cell's own apostrophes as
# part of the pattern makes adding one reversible.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise TrainerError(f"{path}: the name of a prediction file ends in one of {', '.join(SUFFIXES)}.")


def write_predictions(path: Path, answers: Mapping[str, Answer]) -> None:
    _check_suffix(path)
    with replacing(path) as draft:
        match path.suffix.lower():
            case ".json":
                texts = {id_: answer.text for id_, answer in answers.items()}
                draft.write_text(json.dumps(texts, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
            case ".csv":
                rows = ([id_, answer.text] for id_, answer in answers.items())
                _write_csv(draft, [_CSV_HEADER, *rows], "utf-8")
            case ".parquet":
                records = [{"id": id_, **asdict(answer)} for id_, answer in answers.items()]
                pq.write_table(pa.Table.from_pylist(records), draft)


def write_details(path: Path, questions: Questions, answers: Mapping[str, Answer]) -> None:
    """A CSV for people. It has the columns of the short one, so `read_predictions` takes it too."""
    with replacing(path) as draft:
        # Excel takes a CSV for UTF-8 only where it begins with a byte order mark.
        _write_csv(draft, _details(questions, answers), "utf-8-sig")


def read_predictions(path: Path) -> dict[str, str]:
    _check_suffix(path)
    try:
        match path.suffix.lower():
            case ".json":
                pairs = json.loads(path.read_text(encoding="utf-8-sig"), object_pairs_hook=tuple)
                if not isinstance(pairs, tuple):
                    raise ValueError("it is not one object")
            case ".csv":
                pairs = _csv_pairs(path)
            case ".parquet":
                pairs = zip(*pq.read_table(path, columns=["id", "text"]).to_pydict().values(), strict=True)
        return _unique(pairs)
    except FileNotFoundError:
        raise TrainerError(f"{path} does not exist. Check the path.") from None
    except UnicodeDecodeError:
        raise TrainerError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise TrainerError(
            f"{path} is not a prediction file: {error}. JSON maps each id to its answer, CSV has the header "
            "Id,Predicted, and Parquet has the columns id and text."
        ) from None


def _details(questions: Questions, answers: Mapping[str, Answer]) -> Iterator[list[str]]:
    yield _DETAILS_HEADER
    for question in questions:
        answer = answers[question.id]
        gold = " | ".join(dict.fromkeys(question.golds)) or ("(no answer)" if question.labelled else "")
        place = [str(n) if answer.text else "" for n in (answer.start, answer.end, answer.passage)]
        yield [question.id, question.question, answer.text, gold, f"{answer.score:.3f}", *place]


def _write_csv(path: Path, rows: Iterable[list[str]], encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(map(as_text_cell, row) for row in rows)


def _csv_pairs(path: Path) -> Iterable[tuple[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(file)
    above, separator, names = _find_header(lines)
    id_column, answer_column = (names.index(name.lower()) for name in _CSV_HEADER)
    rows = csv.reader(lines[above:], delimiter=separator, strict=True)
    for row in rows:
        if not "".join(row).strip():
            continue
        if len(row) <= max(id_column, answer_column) or "".join(row[len(names) :]).strip():
            raise ValueError(f"line {above + rows.line_num} has {len(row)} cells, not {len(names)}")
        yield _from_text_cell(row[id_column].strip()), _from_text_cell(row[answer_column])


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, separator and names. Whatever stands above it is a title."""
    for (number, line), separator in product(enumerate(lines[:_MOST_TITLE_LINES], 1), ",;\t|"):
        names = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator), [])]
        if all(name.lower() in names for name in _CSV_HEADER):
            return number, separator, names
    first = next((line.strip() for line in lines if line.strip()), "")
    raise ValueError(f"no header names both columns (it begins {first[:60]!r}), so rename or add them")


def _unique(pairs: Iterable[tuple[object, object]]) -> dict[str, str]:
    answers: dict[str, str] = {}
    for id_, text in pairs:
        if not isinstance(text, str):
            raise ValueError(f"the answer to {id_!r} is not text")
        if answers.setdefault(str(id_), text) != text:
            raise ValueError(f"{id_!r} has two different answers")
    return answers


def as_text_cell(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
