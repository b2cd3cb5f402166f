"""One rule for every command that writes: one lock, build beside the old output, swap when it is whole."""

import errno
import itertools
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from augment import AugmentError, ReadOptions, convert, generate, read_table, report, split, write_table
from augment.base.output import Output
from augment.corpus.recognise import is_corpus, is_finished
from augment.lexicon import build
from tests.augment.passages import HARBOUR, file_hashes, write_dataset, write_rows

LENIENT = ReadOptions(skip_invalid=True)
BAD_ROW = '{"context": "A pier.", "question": "Who?", "answers": {"text": ["Ana"], "answer_start": [0]}}\n'

# Each command's name for its output, the corpora in that, and a call.
COMMANDS = {
    "generate": ("out", [""], lambda data, out, **o: generate(data, out, workers=1, read=LENIENT, **o)),
    "convert": ("out", [""], lambda data, out, **o: convert(data, out, read=LENIENT, **o)),
    "export": ("out.jsonl", [""], lambda data, out, **o: convert(data, out, read=LENIENT, **o)),
    "split": ("out", ["/train", "/val"], lambda data, out, **o: split(data, out, read=LENIENT, **o)),
    "write_table": (
        "out",
        [""],
        lambda data, out, **o: write_table(read_table(data, LENIENT)[0], out, options={}, **o),
    ),
    "report": ("out.html", [], lambda data, out, **o: report(data.with_suffix(""), out, **o)),
}


class Command:
    """Of its two inputs, only the old has a rejected record, and only the new makes two shards."""

    def __init__(self, name, folder):
        self.name, self._parts, self._call = COMMANDS[name]
        self.old, self.new = write_dataset(folder / "old.jsonl", 2), write_dataset(folder / "new.jsonl", 4)
        self.old.write_text(self.old.read_text() + BAD_ROW)
        for data in (self.old, self.new):
            convert(data, data.with_suffix(""), read=LENIENT)

    def run(self, data, folder, **options):
        self._call(data, f"{folder}/{self.name}", **options)

    def read(self, folder):
        """What a reader finds in each part, with None for one that it refuses."""
        if not self._parts:
            page = Path(folder, self.name)
            return [page.read_text() if page.exists() else None]
        return [rows_or_none(f"{folder}/{self.name}{part}") for part in self._parts]


def rows_or_none(path):
    try:
        return read_table(path)[0].to_pylist()
    except AugmentError:
        return None


def everything_in(folder):
    return file_hashes(folder), sorted(path.relative_to(folder) for path in folder.rglob("*"))


@pytest.fixture(params=COMMANDS)
def command(request, data, tmp_path):
    return Command(request.param, tmp_path)


def before_each_call(patch, owner, names, action):
    def watched(function):
        def call(*args, **kwargs):
            action()
            return function(*args, **kwargs)

        return call

    for name in names:
        patch.setattr(owner, name, watched(getattr(owner, name)))


def failing_call(number):
    calls = itertools.count()

    def fail():
        if next(calls) == number:
            raise OSError(errno.ENOSPC, "No space left on device")

    return fail


def test_a_failure_at_any_write_or_rename_leaves_the_old_output(command, tmp_path):
    command.run(command.old, tmp_path / "before")
    command.run(command.new, tmp_path / "after")
    for number in itertools.count():
        folder = shutil.copytree(tmp_path / "before", tmp_path / f"try{number}")
        with pytest.MonkeyPatch.context() as patch:
            before_each_call(patch, os, ["fsync", "replace", "rename"], failing_call(number))
            try:
                command.run(command.new, folder, overwrite=True)
                break
            except AugmentError as error:
                assert "disk is full" in str(error)
        assert file_hashes(tmp_path / "before").items() <= file_hashes(folder).items()
        assert command.read(folder) == command.read(tmp_path / "before")
        command.run(command.new, folder, overwrite=True)
        assert everything_in(folder) == everything_in(tmp_path / "after")
    assert number >= 5
    assert everything_in(folder) == everything_in(tmp_path / "after")


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_kill_at_any_moment_leaves_the_old_output_or_the_new(command, tmp_path, overwrite):
    folder, states, busy = tmp_path / "live", {}, []
    folder.mkdir()
    if overwrite:
        command.run(command.old, folder)
    old = command.read(folder)

    def keep_state():
        if not busy:
            busy.append(True)
            if (key := str(everything_in(folder)[1])) not in states:
                states[key] = shutil.copytree(folder, tmp_path / f"state{len(states)}")
            busy.clear()

    with pytest.MonkeyPatch.context() as patch:
        before_each_call(patch, os, ["replace", "rename", "unlink", "rmdir"], keep_state)
        command.run(command.new, folder, overwrite=overwrite)

    new = command.read(folder)
    assert len(states) >= 5
    assert all(new)
    for state in states.values():
        found = command.read(state)
        assert found in (old, new)
        # A command that got as far as publishing may ask for --overwrite, as it does after a whole run.
        command.run(command.new, state, overwrite=overwrite or found == new)
        assert everything_in(state) == everything_in(folder)


@pytest.mark.parametrize("name", ["generate", "export", "split"])
def test_a_store_that_stops_answering_at_any_write_keeps_the_old_output_or_the_new(name, data, tmp_path):
    command, files = Command(name, tmp_path), fsspec.filesystem("memory")
    command.run(command.old, tmp_path / "before")
    command.run(command.new, tmp_path / "after")
    outcomes = [command.read(tmp_path / "before"), command.read(tmp_path / "after")]
    for number in itertools.count():
        url, calls = f"memory://{tmp_path.name}-{number}", itertools.count()
        files.put(f"{tmp_path}/before/", f"{url}/", recursive=True)

        def fail(calls=calls, number=number):
            if next(calls) >= number:
                raise ConnectionError("Connection reset")

        with pytest.MonkeyPatch.context() as patch:
            before_each_call(patch, MemoryFileSystem, ["pipe_file", "cp_file", "rm_file"], fail)
            try:
                command.run(command.new, url, overwrite=True)
                break
            except AugmentError as error:
                assert "Connection reset" in str(error)
        assert command.read(url) in outcomes
        command.run(command.new, url, overwrite=True)
        files.get(f"{url}/", f"{tmp_path}/copy{number}/", recursive=True)
        assert file_hashes(tmp_path / f"copy{number}") == file_hashes(tmp_path / "after")
    assert number >= 5
    assert command.read(url) == outcomes[1]


def test_a_second_run_is_refused_at_every_write_of_the_first(command, tmp_path, monkeypatch):
    command.run(command.old, tmp_path / "live")
    command.run(command.new, tmp_path / "after")
    refusals = []

    def second_run():
        with pytest.raises(AugmentError, match="Another run is writing") as refusal:
            command.run(command.old, tmp_path / "live", overwrite=True)
        refusals.append(refusal)

    before_each_call(monkeypatch, Output, ["create"], second_run)
    command.run(command.new, tmp_path / "live", overwrite=True)
    assert len(refusals) >= 2
    assert everything_in(tmp_path / "live") == everything_in(tmp_path / "after")


def test_the_lexicons_files_change_together(tmp_path, monkeypatch):
    def build_with(word):
        table = {word: [word]}
        monkeypatch.setattr(
            build, "read_wordnet", lambda _: SimpleNamespace(irregular_lemmas={}, licence=word)
        )
        monkeypatch.setattr(build, "_default_tables", lambda _: (table, table))
        monkeypatch.setattr(build, "_paper_synonyms", lambda _: table)
        monkeypatch.setattr(build, "word_classes", lambda _: table)
        build.build_lexicon(tmp_path)

    build_with("old")
    before = everything_in(tmp_path)
    for number in itertools.count():
        with pytest.MonkeyPatch.context() as patch:
            before_each_call(patch, os, ["fsync", "replace"], failing_call(number))
            try:
                build_with("new")
                break
            except AugmentError:
                assert everything_in(tmp_path) == before
    assert number > 8
    assert not before[0].items() & file_hashes(tmp_path).items()


def test_a_split_locks_its_parts_too(data, tmp_path, monkeypatch):
    def convert_into_a_part():
        with pytest.raises(AugmentError, match="Another run is writing"):
            convert(data, tmp_path / "out/val", overwrite=True)

    before_each_call(monkeypatch, Output, ["publish"], convert_into_a_part)
    assert split(data, tmp_path / "out").rows == {"train": 30, "val": 6}


def test_a_split_that_was_killed_as_it_tidied_up_is_finished_by_the_same_command(data, tmp_path):
    split(data, tmp_path / "out")
    whole = everything_in(tmp_path / "out")
    (tmp_path / "out/.qa-aug.staging").mkdir()
    split(data, tmp_path / "out")
    assert everything_in(tmp_path / "out") == whole


def test_write_table_locks_before_it_asks_for_a_row(data, tmp_path):
    def tables():
        with pytest.raises(AugmentError, match="Another run is writing"):
            convert(data, tmp_path / "a/out")
        raise OSError("the caller's own")
        yield

    with pytest.raises(OSError, match="the caller's own"):
        write_table(tables(), tmp_path / "a/out", options={})
    assert not (tmp_path / "a").exists()


def test_an_operation_that_raises_costs_no_corpus(data, tmp_path):
    def broken(passage, rng):
        if passage.text.startswith("Page 9"):
            raise ValueError("a slip")
        return []

    generate(data, tmp_path / "out", workers=1)
    before = rows_or_none(tmp_path / "out")
    with pytest.raises(Exception, match="a slip"):
        generate(data, tmp_path / "out", ops=[broken], workers=1, overwrite=True)
    assert is_finished(tmp_path / "out")
    assert rows_or_none(tmp_path / "out") == before


@pytest.mark.parametrize("name", ["generate", "split"])
def test_a_file_managers_files_are_ignored(name, data, tmp_path):
    command, out = Command(name, tmp_path), tmp_path / "live/out"
    out.mkdir(parents=True)

    def browse():
        for folder in [out, *filter(Path.is_dir, out.rglob("*"))]:
            for file in (".DS_Store", "Thumbs.db", "desktop.ini", "._train-00000.parquet"):
                (folder / file).write_bytes(b"\0\0\0\1Bud1")

    browse()
    command.run(command.old, out.parent)
    browse()
    assert all(command.read(out.parent))
    command.run(command.new, out.parent, overwrite=True)
    command.run(command.new, tmp_path / "after")
    assert command.read(out.parent) == command.read(tmp_path / "after")


@pytest.mark.parametrize(
    "spelling",
    ["file://{}/{}", "simplecache::file://{}/{}", "local://{}/{}", "~/{1}", "{}/link/{}", "{}/link/./{}"],
)
def test_an_input_is_safe_however_it_is_spelled(data, tmp_path, monkeypatch, spelling):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link").symlink_to(tmp_path)
    before, spelled = data.read_bytes(), spelling.format(tmp_path, data.name)
    for given, out in ((data, spelled), (spelled, data)):
        with pytest.raises(AugmentError, match="replace an input"):
            convert(given, out, overwrite=True, read=LENIENT)
    assert data.read_bytes() == before


@pytest.mark.parametrize("out", ["in", "in/more"])
def test_a_folder_of_inputs_never_becomes_a_corpus(tmp_path, out):
    (tmp_path / "in/more").mkdir(parents=True)
    write_dataset(tmp_path / "in/more/a.jsonl", 2)
    with pytest.raises(AugmentError, match="holds an input"):
        generate(tmp_path / "in", tmp_path / out, overwrite=True)
    assert list(file_hashes(tmp_path)) == ["in/more/a.jsonl"]


@pytest.mark.parametrize("name", ["manifest.json", "data", "data/more", "data/more.jsonl"])
def test_no_output_spoils_another_corpus(data, tmp_path, name):
    corpus = tmp_path / "corpus"
    convert(data, corpus)
    before = file_hashes(corpus)
    for command, given in ((convert, data), (generate, data), (split, data), (report, corpus)):
        with pytest.raises(AugmentError, match=r"belongs to a corpus|is a file"):
            command(given, corpus / name, overwrite=True)
    assert file_hashes(corpus) == before


def test_data_beside_a_corpus_is_not_passed_over_in_silence(data, tmp_path):
    convert(data, tmp_path, overwrite=True)
    (note,) = read_table(tmp_path)[1].notes
    assert data.name in note


def test_parts_that_were_written_among_the_data_are_not_read_with_it(data, tmp_path):
    split(tmp_path, tmp_path / "parts", test=0.2)
    assert rows_or_none(tmp_path) == rows_or_none(data)


def test_a_model_in_training_is_no_corpus_and_is_left_alone(data, tmp_path):
    model = tmp_path / "model"
    (model / ".unfinished").mkdir(parents=True)
    (model / ".unfinished/run.json").write_text("{}")
    assert not is_corpus(model)
    with pytest.raises(AugmentError, match="unfinished run of qa-train"):
        convert(data, model, overwrite=True)
    split(data, model)
    assert (model / ".unfinished/run.json").exists()


def test_a_file_is_written_through_a_link(tmp_path):
    data = write_rows(tmp_path / "a.jsonl", [{"context": HARBOUR, "question": "Who?", "answer": "Olsen"}])
    (tmp_path / "link.jsonl").symlink_to(tmp_path / "far/real.jsonl")
    convert(data, tmp_path / "link.jsonl")
    assert (tmp_path / "link.jsonl").is_symlink()
    assert list(file_hashes(tmp_path / "far")) == ["real.jsonl"]
