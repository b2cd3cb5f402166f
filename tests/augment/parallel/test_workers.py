"""When local workers start, how many do, and that tasks are cut while they run."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from augment.base.errors import AugmentError
from augment.commands.generate import generate
from augment.options import AugmentOptions
from augment.parallel import tasks, workers
from augment.reading import source
from tests.augment.passages import after_two_shards


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal masks")
def test_ctrl_c_is_left_to_the_parent_even_while_workers_start(capfd):
    others = set(multiprocessing.active_children())
    with workers._processes(2):
        started = set(multiprocessing.active_children()) - others
        for _ in range(10):
            for worker in started:
                os.kill(worker.pid, signal.SIGINT)
            time.sleep(0.05)
        assert [worker.is_alive() for worker in started] == [True, True]
    assert "KeyboardInterrupt" not in capfd.readouterr().err
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


# On Windows a process keeps its parent's id after that has died. The worker here is made to do the same.
DYING_PARENT = """
import os
from augment.parallel import workers
with workers._processes(1) as pool:
    pool.submit(exec, f"import os; os.getppid = lambda: {os.getpid()}").result()
    print(pool.submit(os.getpid).result(), flush=True)
    os._exit(1)
"""


def test_a_worker_exits_with_its_parent_though_its_parent_id_stays():
    with subprocess.Popen([sys.executable, "-c", DYING_PARENT], stdout=subprocess.PIPE, text=True) as parent:
        worker = int(parent.stdout.readline())
        try:
            # The output stays open for as long as any process of the run does.
            assert parent.communicate(timeout=20)[0] == ""
        except subprocess.TimeoutExpired:
            os.kill(worker, signal.SIGTERM)
            raise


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
    monkeypatch.setattr(workers, "_processes", lambda count: counts.append(count) or ThreadPoolExecutor())
    monkeypatch.setattr(workers, "_check_functions_can_travel", lambda _: None)
    monkeypatch.setattr(workers, "make_shard", lambda *_: None)
    pending = (tasks.Task(number, b"") for number in range(task_count))
    workers.run_locally(None, pending, lambda number, _: saved.append(number), asked)
    assert (counts, sorted(saved)) == (started, list(range(task_count)))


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


def test_readers_start_once_and_only_after_a_few_parts():
    def process_of(_):
        return os.getpid()

    with workers.LocalReaders(2) as readers:
        files = [[pid for _, pid in readers(process_of, iter(range(3)))] for _ in range(5)]
        # This part is nested too deeply to be sent.
        ((_, deep),) = readers(process_of, iter([json.loads("[" * 700 + "]" * 700)]))
    first, later = (*files[0], files[1][0], deep), {pid for file in files[2:] for pid in file}
    assert set(first) == {os.getpid()}
    assert os.getpid() not in later
    assert len(later) <= 2


def test_a_reader_that_dies_is_explained():
    def die_elsewhere(_, parent=os.getpid()):  # noqa: B008
        if os.getpid() != parent:
            os._exit(1)

    with pytest.raises(AugmentError, match="A worker process died"), workers.LocalReaders(2) as readers:
        list(readers(die_elsewhere, iter(range(9))))
