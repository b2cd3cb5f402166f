"""A user's function as an operation."""

import os
import re
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from augment import AddQuestion, AugmentError, DropQuestion, EditQuestion, Move, Replace, generate
from augment.copying.copier import AugmentOptions, Copier
from augment.copying.fingerprint import fingerprint
from tests.augment.passages import (
    USE_SMALL_SHARDS,
    as_table,
    broken_spans,
    file_hashes,
    passage_rows,
    read_rows,
    summary_of,
    use_small_shards,
    write_dataset,
)


def copy_with(*edits):
    def my_op(passage, rng):
        return list(edits)

    table = as_table(passage_rows("one two three", {"Which?": ["two"]}))
    table = table.set_column(6, "aliases", [[["2"]]])
    augmenter = Copier(AugmentOptions(n_aug=1, ops=[my_op]))
    (row,) = augmenter.augment(table, originals=False)[0].to_pylist()
    return row["context"], *row["answers"]["text"], *row["answers"]["answer_start"], row["aliases"]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([Replace(4, 4, "<"), Replace(7, 7, ">")], ("one <two> three", "two", 5, ["2"])),
        ([Replace(4, 7, "deux", answers_follow=True)], ("one deux three", "deux", 4, [])),
        ([Replace(5, 6, "ooo", answers_follow=True)], ("one toooo three", "toooo", 4, [])),
        ([Move(4, 8, 0)], ("two one three", "two", 0, ["2"])),
        ([Move(0, 8, 13), Replace(8, 13, "3 ")], ("3 one two ", "two", 6, ["2"])),
        ([DropQuestion(0), Replace(0, 8, ""), AddQuestion("Last?", [(8, 13)])], ("three", "three", 0, [])),
        ([EditQuestion(0, "First?", answers=[(0, 3)])], ("one two three", "one", 0, [])),
    ],
)
def test_answers_follow_each_kind_of_edit(edits, expected):
    assert copy_with(*edits) == expected


@pytest.mark.parametrize(
    ("edits", "mentions"),
    [
        ([Replace(4, 7, "x")], "reaches into the answer"),
        ([Replace(2, 5, "x", answers_follow=True)], "reaches into the answer"),
        ([Replace(4, 7, "", answers_follow=True)], "reaches into the answer"),
        ([Replace(5, 5, "x")], "splits the answer"),
        ([Move(0, 5, 13)], "splits the answer"),
        ([Move(0, 3, 1)], "overlaps"),
        ([Replace(0, 2, ""), Replace(1, 3, "")], "overlaps"),
        ([Replace(-1, 2, "")], "not a range"),
        ([Replace(0, 1.5, "")], "not a range"),
        ([Replace(0, 1, None)], "not a valid string"),
        ([DropQuestion(1)], "names none"),
        ([DropQuestion(0), EditQuestion(0, "Why?")], "two edits"),
        ([AddQuestion(" ", [(0, 3)])], "no question"),
        ([AddQuestion("Why?", (0, 3))], "list of answers"),
        ([DropQuestion(0), Replace(0, 13, "")], "nothing of the passage"),
        ([(0, 1, "x")], "is not a Replace"),
    ],
)
def test_a_bad_edit_gets_an_error_that_names_the_function(edits, mentions):
    with pytest.raises(AugmentError, match=f'my_op failed on the passage "one two three": .*{mentions}'):
        copy_with(*edits)


def test_the_example_in_the_docs_runs_alike_on_several_workers(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/augmentation.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    write_dataset(tmp_path / "train.json", 4)
    script = (
        f"{USE_SMALL_SHARDS}\n{example}augment.generate('train.json', 'two', ops=[shout, 'sr'], workers=2)"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)

    rows = read_rows(tmp_path / "corpus")
    assert {row["op"] for row in rows} == {"original", "sr", "shout"}
    assert all(re.search("[A-Z]{2}", row["context"]) for row in rows if row["op"] == "shout")
    assert not broken_spans(rows)
    assert file_hashes(tmp_path / "corpus") == file_hashes(tmp_path / "two")


def defined(source):
    names = {"__name__": "script", "Replace": Replace}
    exec(source, names)
    return names["mark"]


MARK = """
SIGNS = {"*", "+"}
def sign(): return min(SIGNS)
def mark(passage, rng, times=1): return [Replace(0, 0, sign() * times + str(passage.alpha))]
"""


def test_a_changed_function_does_not_continue_a_corpus(tmp_path):
    data, out = write_dataset(tmp_path / "in.jsonl", 2), tmp_path / "out"
    run = partial(generate, data, out, n_aug=1, alpha={"mark": 0.5})
    assert "2 by mark" in summary_of(run(ops=[defined(MARK)]))
    assert read_rows(out)[-1]["context"].startswith("*0.5")
    assert run(ops=[defined("# moved down a line\n" + MARK)]).kept == 1
    for old, new in (("0, 0", "0, 1"), ("min", "max"), ('"+"', '"!"'), ("times=1", "times=2")):
        with pytest.raises(AugmentError, match="functions was"):
            run(ops=[defined(MARK.replace(old, new))])


def test_arguments_and_enclosed_values_are_part_of_a_function():
    def enclosing(value):
        return lambda passage, rng: value

    versions = [partial(defined(MARK), times=1), partial(defined(MARK), times=2), enclosing(1), enclosing(2)]
    assert len(set(map(fingerprint, versions))) == 4


def test_a_function_that_cannot_run_is_named(tmp_path, monkeypatch):
    use_small_shards(monkeypatch)
    data, lock = write_dataset(tmp_path / "in.jsonl", 2), threading.Lock()

    def divide(passage, rng):
        return 1 / 0

    def forget(passage, rng):
        pass

    def locked(passage, rng):
        return [lock]

    def crop(passage, rng):
        return []

    failures = {
        divide: "ZeroDivisionError.*test_own",
        forget: "not a list",
        locked: "workers=1",
        crop: "another name",
    }
    for function, mentions in failures.items():
        with pytest.raises(AugmentError, match=f"{function.__name__}.*{mentions}"):
            generate(data, tmp_path / function.__name__, ops=[function], workers=1 + (function is locked))
