"""Whatever goes wrong, the message is clear, nothing finished is lost, and nobody else's file is touched."""

import errno
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from augment.base.errors import AugmentError
from augment.commands.generate import generate
from augment.reading import open_source
from tests.augment.passages import (
    USE_SMALL_SHARDS,
    after_two_shards,
    file_hashes,
    leave_unfinished,
    summary_of,
    write_dataset,
)

# Runs the real command, but stands still after its second shard, so that a test knows where it is.
PAUSING_COMMAND = f"""
{USE_SMALL_SHARDS}
import sys, time, cli
from augment.writing import CorpusFolder
def add_then_pause(folder, *shard, add=CorpusFolder.add):
    add(folder, *shard)
    if len(folder.shards) == 2:
        print("paused", flush=True)
        time.sleep(60)
CorpusFolder.add = add_then_pause
cli.qa_aug()
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def unbroken(data, tmp_path):
    generate(data, tmp_path / "unbroken", workers=1)
    return file_hashes(tmp_path / "unbroken")


@pytest.fixture
def paused_run(data, out):
    command = [sys.executable, "-c", PAUSING_COMMAND, "generate", data, "--out", out, "--workers", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as run:
        try:
            assert run.stdout.readline() == "paused\n", run.stderr.read()
            yield run
        finally:
            run.kill()


def states_during(run, out):
    """Copy `out` as it stands around every change to the disk: all that a kill could leave behind."""
    states, copying = {}, []

    def keep_state():
        if not copying and out.exists():
            copying.append(True)
            key = (*sorted(out.rglob("*")), *sorted(file_hashes(out).items()))
            if key not in states:
                states[key] = shutil.copytree(out, out.with_name(f"state{len(states)}"))
            copying.clear()

    def watched(change):
        def call(*args, **kwargs):
            keep_state()
            change(*args, **kwargs)
            keep_state()

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("mkdir", "replace", "rename", "unlink", "rmdir"):
            patch.setattr(os, name, watched(getattr(os, name)))
        run()
    return list(states.values())


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_kill_at_any_moment_loses_no_shard_and_changes_no_byte(data, out, tmp_path, overwrite):
    write_dataset(data, passages=4)
    if overwrite:
        generate(data, out, seed=1, workers=1)
    states = states_during(lambda: generate(data, out, workers=1, overwrite=overwrite), out)

    assert len(states) > 15
    for state in states:
        receipts = len(list(state.glob(".unfinished/receipts/*")))
        assert len(list(state.glob("data/*"))) in (0, 2), "data/ is whole or absent"
        result = generate(data, state, workers=1, overwrite=overwrite)
        assert file_hashes(state) == file_hashes(out)
        assert sorted(path.name for path in state.iterdir()) == ["data", "manifest.json"]
        assert overwrite or result.kept >= receipts


def test_kill_9_leaves_no_worker_and_the_next_run_finishes_the_work(paused_run, data, out, unbroken):
    workers = psutil.Process(paused_run.pid).children()
    paused_run.kill()
    paused_run.wait()
    with pytest.raises(AugmentError, match=r"unfinished.*run it again"), open_source(out):
        pass

    assert generate(data, out, workers=1).kept == 2
    assert file_hashes(out) == unbroken
    # The pipe stays open for as long as any process of the run does.
    paused_run.communicate(timeout=20)
    assert len(workers) >= 2


def test_a_second_run_is_refused_and_ctrl_c_keeps_the_shards(paused_run, data, out, unbroken):
    with pytest.raises(AugmentError, match="Another run is writing"):
        generate(data, out, seed=1, overwrite=True)

    os.killpg(paused_run.pid, signal.SIGINT)
    _, errors = paused_run.communicate(timeout=20)
    assert paused_run.returncode == 130
    assert "Interrupted" in errors
    assert "Traceback" not in errors
    assert generate(data, out, workers=1).kept == 2
    assert file_hashes(out) == unbroken


def test_a_dead_worker(data, out):
    write_dataset(data, passages=40)
    others = set(multiprocessing.active_children())

    def kill_workers():
        for worker in set(multiprocessing.active_children()) - others:
            os.kill(worker.pid, signal.SIGKILL)

    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(AugmentError, match=r"worker process died.*again"),
    ):
        after_two_shards(patch, kill_workers)
        generate(data, out, workers=2)
    assert generate(data, out, workers=1).kept >= 2


def test_a_full_disk(data, out, unbroken):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(AugmentError, match=r"disk is full.*shards are kept"),
    ):
        after_two_shards(patch, lambda: patch.setattr(os, "fsync", no_space))
        generate(data, out, workers=1)
    assert not (out / "data").exists()
    assert generate(data, out, workers=1).kept == 2
    assert file_hashes(out) == unbroken


@pytest.mark.parametrize("damage", [Path.unlink, lambda shard: shard.write_bytes(shard.read_bytes()[::-1])])
@pytest.mark.parametrize("finished", [True, False])
def test_a_damaged_shard_is_made_again(data, out, unbroken, damage, finished):
    generate(data, out, workers=1) if finished else leave_unfinished(data, out)
    damage(next(out.rglob("train-00001.parquet")))
    result = generate(data, out, workers=1)

    assert result.kept == (5 if finished else 1)
    assert "1 damaged shard again: data/train-00001.parquet" in summary_of(result)
    assert file_hashes(out) == unbroken


def test_a_damaged_manifest_needs_overwrite(data, out, unbroken):
    generate(data, out, workers=1)
    (out / "manifest.json").write_text("{")
    with pytest.raises(AugmentError, match=r"damaged.*--overwrite"):
        generate(data, out, workers=1)
    generate(data, out, workers=1, overwrite=True)
    assert file_hashes(out) == unbroken


def test_repeating_a_finished_run_touches_nothing(data, out, monkeypatch):
    generate(data, out, workers=1)
    before = {path: path.stat().st_mtime_ns for path in [out, *out.rglob("*")]}
    monkeypatch.chdir(data.parent)
    assert "already holds" in summary_of(generate(data.name, out, ops=["rd", "rs", "ri", "sr"]))
    assert {path: path.stat().st_mtime_ns for path in [out, *out.rglob("*")]} == before


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("change", ["seed", "protect", "inputs", "version", "revision", "lexicon"])
def test_two_different_runs_are_never_mixed(data, out, monkeypatch, change, finished):
    generate(data, out, workers=1) if finished else leave_unfinished(data, out)
    before, options = file_hashes(out), {"workers": 1}
    match change:
        case "seed":
            options["seed"] = 1
        case "protect":
            options["protect"] = data
        case "inputs":
            write_dataset(data, passages=4)
        case "version":
            monkeypatch.setattr("augment.parallel.tasks.version", lambda _: "99.0")
        case "revision":
            monkeypatch.setattr("augment.copying.copier.REVISION", 99)
        case "lexicon":
            monkeypatch.setattr("augment.lexicon.fingerprint", lambda: "another")

    with pytest.raises(AugmentError, match=f"{change} (was|have).*--overwrite"):
        generate(data, out, **options)
    assert file_hashes(out) == before
    result = generate(data, out, overwrite=True, **options)
    assert result.kept == 0
    assert len(list(out.glob("data/*"))) == result.shards


def test_other_files_in_the_folder_are_never_deleted(data, out):
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    with pytest.raises(AugmentError, match="not empty"):
        generate(data, out)
    assert [path.name for path in out.iterdir()] == ["notes.txt"]
    for seed in (0, 1):
        generate(data, out, seed=seed, workers=1, overwrite=True)
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "name", ["manifest.json", "rejected.jsonl", "data/train-00000.parquet", "data/notes.txt"]
)
def test_overwrite_replaces_no_file_that_only_looks_like_ours(data, out, tmp_path, name):
    generate(data, tmp_path / "ours", workers=1)
    (out / name).parent.mkdir(parents=True)
    pq.write_table(pq.read_table(tmp_path / "ours/data").replace_schema_metadata(), out / name)
    before = file_hashes(out)
    with pytest.raises(AugmentError, match="did not write"):
        generate(data, out, overwrite=True)
    assert file_hashes(out) == before


@pytest.mark.parametrize("given", ["{}/out", "{}/out/data/train-00000.parquet", "{}/link", "file://{}/out"])
def test_overwrite_never_replaces_an_input(data, out, tmp_path, given):
    generate(data, out, workers=1)
    (tmp_path / "link").symlink_to(out)
    before = file_hashes(out)
    with pytest.raises(AugmentError, match="The input"):
        generate(given.format(tmp_path), out, overwrite=True)
    assert file_hashes(out) == before


def test_a_file_is_no_place_for_a_corpus(data):
    with pytest.raises(AugmentError, match="is a file"):
        generate(data, data, overwrite=True)
