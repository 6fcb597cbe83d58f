"""Where trials run: on this machine, or on a Dask cluster. Either way a thread hands them to a worker process."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from time import perf_counter
from typing import TYPE_CHECKING, Self, TypeVar

from calab.batch.relay import Batch, mine, run_batch, run_timed
from calab.batch.trials import Job, Outcome, Trial
from calab.blame import explain
from calab.checks import whole_number
from calab.engine.threads import available_threads
from calab.errors import CalabError, RunFailed
from calab.lab.worker import Worker, ready_worker
from calab.pacing import Pace

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")

BATCH_SECONDS = 0.1
"""Short runs travel in batches of about this much work."""
CLUSTER_BATCH_SECONDS = 0.4
"""Longer, as a scheduler takes some milliseconds over each."""
MOST_IN_A_BATCH = 1000
RECOUNT_SECONDS = 2
"""How often a cluster is asked how many workers it has."""

_CHATTY = ("distributed", "distributed.client", "tornado", "tornado.application", "asyncio")
"""These log a lost connection with pages of traceback."""


class Pool:
    """A context in which to run jobs: `workers` local processes, or the cluster at `scheduler`."""

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        self._count = available_threads() if workers is None else whole_number("workers", workers, 1, 1024)
        self._scheduler = scheduler
        self._recount_at = 0.0
        self._client: Client | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._executor = self._cluster(self._scheduler) if self._scheduler else self._local()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def outcomes(self, job: Job, trials: Collection[Trial]) -> Iterator[Outcome]:
        """One for each trial, as they end."""
        return chain.from_iterable(self.batches(job, trials, len(trials)))

    def batches(self, job: Job, trials: Iterable[Trial], count: int) -> Iterator[list[Outcome]]:
        """The outcomes of `count` trials, some at a time. Only a few batches are out at once, so memory stays flat."""
        pace = Pace(CLUSTER_BATCH_SECONDS if self._client else BATCH_SECONDS, growth=8, most=MOST_IN_A_BATCH)
        out: set[Future[Batch]] = set()
        packed = job.packed
        with self._failures_explained():
            waiting = job.squads(trials, share=count // self._slots())
        left = count
        try:
            while True:
                with self._failures_explained():
                    while len(out) < 2 * self._slots() and (some := self._next_batch(waiting, pace.stride, left)):
                        left -= sum(map(len, some))
                        squads = pickle.dumps(list(map(pickle.dumps, some)))
                        out.add(self._executor.submit(run_batch, packed, squads, job.scenario.timeout))
                if not out:
                    return
                for future in wait(out, 1, FIRST_COMPLETED).done:
                    out.remove(future)
                    with self._failures_explained():
                        batch = future.result()
                    pace.learn(batch.squads, batch.seconds)
                    yield [outcome for some in batch.outcomes for outcome in pickle.loads(some)]
                if self._client and self._client.status != "running":
                    raise self._gone()
        finally:
            for future in out:
                future.cancel()

    def in_order(self, function: Callable[[bytes, int, int], T], job: bytes, numbers: range, pace: Pace) -> Iterator[T]:
        """`function(job, first, count)` for one stretch of the numbers after another."""
        out: deque[tuple[int, Future[tuple[bytes, float]]]] = deque()
        try:
            while numbers or out:
                with self._failures_explained():
                    while numbers and len(out) < 2 * self._slots():
                        count = min(pace.stride, -(-len(numbers) // self._slots()))
                        out.append((count, self._executor.submit(run_timed, function, job, numbers[0], count)))
                        numbers = numbers[count:]
                    count, future = out[0]
                    while not wait([future], 1).done:
                        if self._client and self._client.status != "running":
                            raise self._gone()
                    result, seconds = out.popleft()[1].result()
                pace.learn(count, seconds)
                yield pickle.loads(result)
        finally:
            for _, future in out:
                future.cancel()

    def _next_batch(self, waiting: Iterator[list[Trial]], most: int, left: int) -> list[list[Trial]]:
        """Of up to `most` squads. They get shorter as few trials are `left`, so that the workers end together."""
        if not (first := next(waiting, None)):
            return []
        fair_share = left // (2 * self._slots() * len(first))
        return [first, *islice(waiting, min(most - 1, max(0, fair_share)))]

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        """These are no fault of the runs, which so get no rows, and can be run again."""
        try:
            yield
        except Exception as error:
            if self._client and (self._client.status != "running" or isinstance(error, OSError | CancelledError)):
                raise self._gone() from error
            raise RunFailed(f"the workers failed: {explain(error).splitlines()[0]}") from error

    def _gone(self) -> RunFailed:
        return RunFailed(f"the scheduler at {self._scheduler} is gone. The same command goes on once it is back.")

    def _slots(self) -> int:
        if self._client and perf_counter() > self._recount_at:
            threads = sum(self._client.nthreads().values())
            if self._count and not threads:
                logging.getLogger("calab").warning(
                    "The scheduler at %s has no workers. Waiting for some.", self._scheduler
                )
            self._count = threads
            self._recount_at = perf_counter() + RECOUNT_SECONDS
        return max(1, self._count)

    def _local(self) -> Executor:
        workers: list[Worker] = []

        def hire() -> None:
            mine.worker = ready_worker()
            workers.append(mine.worker)

        def dismiss() -> None:
            executor.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.close()

        executor = ThreadPoolExecutor(self._count, "calab pool", hire)
        self._stack.callback(dismiss)
        return executor

    def _cluster(self, address: str) -> Executor:
        try:
            from distributed import Client
        except ImportError:
            raise CalabError(
                "a scheduler needs the `cluster` extra. In calab's folder: pip install '.[cluster]'"
            ) from None
        if isinstance(address, Client):  # which is what a notebook has at hand
            address = address.scheduler.address
        for name in _CHATTY:
            logger = logging.getLogger(name)
            self._stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        try:
            client = self._stack.enter_context(Client(address, timeout=10, set_as_default=False))
        except (OSError, ValueError) as error:
            raise CalabError(f"no Dask scheduler answers at {address} ({error})") from None
        self._client = client
        executor: Executor = client.get_executor(pure=False)
        return executor
