"""When local workers start, how many do, and that tasks are cut while they run."""

import multiprocessing
import os
import signal
import time
from contextlib import closing

import pyarrow as pa
import pytest

from augment.base.errors import AugmentError
from augment.commands.generate import generate
from augment.options import AugmentOptions
from augment.parallel import tasks, workers
from augment.reading import source
from tests.augment.passages import after_two_shards, file_hashes


@pytest.fixture
def workers_after_reading(monkeypatch):
    """Makes `data` count as large, and gathers the workers that are there when it has been read."""
    monkeypatch.setattr(workers, "QUESTIONS_PER_WORKER", 10)
    monkeypatch.setattr("augment.reading.progress.RECORDS_PER_REPORT", 5)
    others, found, check = set(multiprocessing.active_children()), [], source._check_outcome

    def look_then_check(*arguments):
        found.extend(set(multiprocessing.active_children()) - others)
        check(*arguments)

    monkeypatch.setattr(source, "_check_outcome", look_then_check)
    return found


def test_workers_start_during_the_reading_and_change_no_byte(data, tmp_path, workers_after_reading):
    generate(data, tmp_path / "one", workers=1)
    assert not workers_after_reading
    generate(data, tmp_path / "two", workers=2)
    assert len(workers_after_reading) == 2
    assert file_hashes(tmp_path / "one") == file_hashes(tmp_path / "two")


def test_a_bad_last_line_leaves_no_worker_and_no_folder(data, tmp_path, workers_after_reading):
    data.write_text(data.read_text() + "{")
    with pytest.raises(AugmentError, match="line 37"):
        generate(data, tmp_path / "out", workers=2)
    assert [worker.is_alive() for worker in workers_after_reading] == [False, False]
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal masks")
def test_ctrl_c_is_left_to_the_parent_even_while_workers_start(capfd):
    others = set(multiprocessing.active_children())
    with closing(workers.LocalWorkers(2)) as local:
        local.start_early(2 * workers.QUESTIONS_PER_WORKER)
        started = set(multiprocessing.active_children()) - others
        for _ in range(10):
            for worker in started:
                os.kill(worker.pid, signal.SIGINT)
            time.sleep(0.05)
        assert [worker.is_alive() for worker in started] == [True, True]
    assert "KeyboardInterrupt" not in capfd.readouterr().err
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_a_bad_input_is_reported_before_a_failure_to_start(
    data, tmp_path, monkeypatch, workers_after_reading
):
    def refuse(*_, **__):
        raise OSError("no more processes")

    monkeypatch.setattr("loky.ProcessPoolExecutor", refuse)
    with pytest.raises(OSError, match="no more processes"):
        generate(data, tmp_path / "out", workers=2)
    data.write_text(data.read_text() + "{")
    with pytest.raises(AugmentError, match="line 37"):
        generate(data, tmp_path / "out", workers=2)


@pytest.mark.parametrize(
    ("asked", "cores", "task_count", "started"),
    [
        (None, 8, 3, []),
        (None, 8, 7, [3]),
        (None, 8, 99, [8]),
        (None, 1, 99, []),
        (1, 8, 99, []),
        (4, 2, 1, []),
        (4, 2, 3, [3]),
        (4, 2, 99, [4]),
    ],
)
def test_no_more_workers_start_than_the_tasks_can_use(monkeypatch, asked, cores, task_count, started):
    counts, saved = [], []
    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    monkeypatch.setattr(workers.LocalWorkers, "_start", lambda _, count: counts.append(count))
    monkeypatch.setattr(workers, "make_shard", lambda *_: None)
    pending = (tasks.Task(number, b"") for number in range(task_count))
    workers.LocalWorkers(asked).run(None, pending, lambda number, _: saved.append(number))
    assert (counts, saved) == (started, list(range(task_count)))


def test_shards_are_saved_before_the_last_task_is_cut(data, tmp_path, monkeypatch):
    cut, pack, cut_by_then = [], tasks._pack, []
    monkeypatch.setattr(tasks, "_pack", lambda blocks: cut.append(blocks) or pack(blocks))
    after_two_shards(monkeypatch, lambda: cut_by_then.append(len(cut)))
    generate(data, tmp_path / "out", workers=1)
    assert (cut_by_then, len(cut)) == ([2], 6)


def test_a_task_carries_each_of_its_own_passages_once(data):
    with source.open_source(data) as opened:
        streams = [pa.ipc.open_stream(task.blocks) for task in tasks.cut_tasks(opened, AugmentOptions())]
    assert sum(len(block["context"].dictionary) for stream in streams for block in stream) == 12
