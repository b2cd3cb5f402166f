"""Run shard tasks in this process, in local workers or on a Ray cluster, and share out the reading.

Workers send each shard back and never touch the output. So they need no shared disk and no credentials,
and one that outlives a killed run can do no harm.
"""

import os
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import chain, islice
from pickle import PicklingError
from typing import TYPE_CHECKING, Any, TypeVar

from augment.base.errors import AugmentError
from augment.parallel.tasks import Job, Task, make_shard
from augment.writing import Shard

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")
Save = Callable[[int, Shard], None]

_RESUME = "The finished shards are kept: run the same command again to go on"
# Each worker has a task to work on, and one to start at once after it.
_TASKS_PER_WORKER = 2
_CONNECT_SECONDS = 10
# One process hands out a file's parts and takes them back, and cannot keep more workers than this busy.
_MOST_READERS = 4
# Starting workers takes about as long as reading this many parts.
_PARTS_BEFORE_WORKERS = 4


def run_locally(job: Job, tasks: Iterator[Task], save: Save, workers: int | None) -> None:
    """Run the tasks in this many processes or, where `workers` is None, in up to one a core."""
    count, tasks = _useful_workers(tasks, workers)
    if count == 1:
        for task in tasks:
            save(task.number, make_shard(job, task))
        return
    _check_functions_can_travel(job)
    with _processes(count) as pool:
        _run(lambda task: pool.submit(make_shard, job, task), tasks, save, lambda: count)


class LocalReaders(ExitStack):
    """Reads the parts of large files, in workers once there have been enough parts to repay starting them.

    `workers` is as in `run_locally`. The workers serve every file, until the `with` block ends.
    """

    def __init__(self, workers: int | None) -> None:
        super().__init__()
        self._asked = workers
        self._turns_here = iter(range(_PARTS_BEFORE_WORKERS))

    def __call__(self, read: Callable[[T], R], parts: Iterator[T]) -> Iterator[tuple[T, R]]:
        """Give each part with what `read` makes of it, in order."""
        for part in parts:
            if next(self._turns_here, None) is None and self._count > 1:
                yield from self._in_workers(read, chain([part], parts))
            else:
                yield part, read(part)

    def _in_workers(self, read: Callable[[T], R], parts: Iterator[T]) -> Iterator[tuple[T, R]]:
        submitted = ((part, self._pool.submit(read, part)) for part in parts)
        running = deque(islice(submitted, _TASKS_PER_WORKER * self._count - 1))
        while running:
            running.extend(islice(submitted, 1))
            part, future = running.popleft()
            # JSON can be nested more deeply than pickle allows.
            yield part, read(part) if isinstance(future.exception(), PicklingError) else future.result()

    @cached_property
    def _count(self) -> int:
        return min(self._asked or _cores(), _MOST_READERS)

    @cached_property
    def _pool(self) -> Executor:
        return self.enter_context(_processes(self._count))


def _cores() -> int:
    from loky import cpu_count

    return cpu_count()


def _useful_workers(tasks: Iterator[Task], asked: int | None) -> tuple[int, Iterator[Task]]:
    """Look ahead to count the workers that the tasks can keep busy. The tasks are given back whole."""
    tasks_each = 1 if asked else _TASKS_PER_WORKER
    ahead = [] if asked == 1 else list(islice(tasks, 2 * tasks_each))
    if len(ahead) < 2 * tasks_each:
        return 1, chain(ahead, tasks)
    most = asked or _cores()
    ahead += islice(tasks, max(0, most - 2) * tasks_each)
    return min(most, len(ahead) // tasks_each), chain(iter(ahead), tasks)


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    """Unlike multiprocessing's, loky's neither fork Arrow's threads nor run the user's script again."""
    from multiprocessing import Pipe

    from loky import ProcessPoolExecutor

    # Only this process holds the pipe's writing end, which any system closes when the process dies.
    parent_is_alive, held_open = Pipe(duplex=False)
    with parent_is_alive, held_open:
        pool = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(parent_is_alive,))
        _widen_pipes(pool)
        try:
            # The processes start with the first call, whatever it is.
            with _ctrl_c_deferred():
                pool.submit(os.getpid)
            yield pool
        except BrokenExecutor as error:
            raise AugmentError(
                f"A worker process died, perhaps for lack of memory. {_RESUME}, with fewer --workers if so."
            ) from error
        finally:
            pool.shutdown(kill_workers=True)


def _widen_pipes(pool: Any) -> None:
    """Tasks and results take megabytes, and Python passes those slowly through a pipe that holds 64 KB.

    Only Linux can widen a pipe, and loky has no option for it. Where this fails, the run is only slower.
    """
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        for queue in (pool._call_queue, pool._result_queue):
            fcntl.fcntl(queue._reader.fileno(), fcntl.F_SETPIPE_SZ, 1 << 20)


@contextmanager
def ray_connection(address: str | None) -> Iterator[None]:
    """Be connected to the cluster at `address`, if there is one. A connection of the caller's own is kept."""
    if address is None or (ray := _import_ray()).is_initialized():
        yield
        return
    _connect(ray, address)
    try:
        yield
    finally:
        ray.shutdown()


def run_on_ray(job: Job, tasks: Iterable[Task], save: Save) -> None:
    ray = _import_ray()
    _check_functions_can_travel(job)
    try:
        # Ray runs a task again, elsewhere, when its worker or its node dies.
        remote, shared_job = ray.remote(num_cpus=1, max_retries=3)(make_shard), ray.put(job)
        _run(
            lambda task: remote.remote(shared_job, task).future(),
            iter(tasks),
            save,
            lambda: max(1, int(ray.cluster_resources().get("CPU", 0))),
        )
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        if isinstance(cause, AugmentError):
            raise cause from None
        last_line = str(cause).strip().rpartition("\n")[2]
        raise AugmentError(
            f"A task failed on the Ray cluster: {last_line} "
            f"Check that every node is up and has qa-aug installed. {_RESUME}."
        ) from error


def _check_functions_can_travel(job: Job) -> None:
    from loky.backend.reduction import dumps

    for name, function in job.options.functions.items():
        try:
            dumps(function)
        except Exception as error:
            raise AugmentError(
                f"The operation {name} cannot be sent to other processes: {error}. "
                "Define it in a module that they can import, or pass workers=1."
            ) from error


def _import_ray() -> Any:
    try:
        import ray
    except ImportError:
        raise AugmentError('--ray needs Ray. Install it with: pip install "qa-aug[ray]"') from None
    return ray


def _run(
    submit: Callable[[Task], Future[Shard]], tasks: Iterator[Task], save: Save, workers: Callable[[], int]
) -> None:
    """Keep the workers busy, with no more tasks in memory than that takes. A cluster may grow meanwhile."""
    running: dict[Future[Shard], int] = {}
    while True:
        for task in islice(tasks, max(0, _TASKS_PER_WORKER * workers() - len(running))):
            running[submit(task)] = task.number
        if not running:
            return
        done, _ = wait(running, return_when=FIRST_COMPLETED)
        # Save what succeeded before raising what did not.
        for future in sorted(done, key=lambda future: future.exception() is not None):
            save(running.pop(future), future.result())


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Processes that start meanwhile inherit this, so Ctrl-C cannot stop one amid its imports."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    from multiprocessing import resource_tracker

    # loky would start this with the first worker, and starting it unblocks the signal.
    resource_tracker.ensure_running()
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _start_worker(parent_is_alive: "Connection") -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_closed, args=(parent_is_alive,), daemon=True).start()


def _exit_when_closed(pipe: "Connection") -> None:
    with suppress(EOFError, OSError):
        pipe.recv_bytes()
    os._exit(1)


def _connect(ray: Any, address: str) -> None:
    host, _, port = address.removeprefix("ray://").rpartition(":")
    try:
        # Ray itself goes on trying a closed port for many minutes.
        if port.isdecimal():
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address=address, log_to_driver=False, logging_level="ERROR")
    except (OSError, ValueError, OverflowError) as error:
        raise AugmentError(
            f"Cannot reach a Ray cluster at {address}: {error}. "
            "Give --ray the address that `ray start --head` prints, or auto."
        ) from error
    except RuntimeError as error:
        ray.shutdown()
        raise AugmentError(
            f"The Ray cluster at {address} refused this machine: {' '.join(str(error).split())} "
            "Install the same versions of Ray and Python here as on the cluster."
        ) from error
