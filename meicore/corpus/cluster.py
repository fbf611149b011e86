"""Crews of Dask workers: processes started here, or a cluster that is already running."""

import logging
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, Nanny, Scheduler, Security, SpecCluster, Worker, get_worker
from distributed.client import ClosedClientError
from distributed.diagnostics.plugin import WorkerPlugin
from distributed.utils import silence_logging_cmgr

from meicore.corpus.worker import Order, Outcome, Setup, carry_out
from meicore.errors import MeiError
from meicore.model import Progress
from meicore.tagger import FAST_SUFFIX, MODELS

_SECONDS_BETWEEN_LOOKS = 1
_LARGE_FILES = {"distributed.admin.large-graph-warning-threshold": "1GB"}
_NO_WEB_PAGES = {"distributed.scheduler.http.routes": (), "distributed.worker.http.routes": ()}
# Dask would have freed memory returned to the system at once, and reading then spends most of its time getting it back.
NO_TRIMMING = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}
_KILLED = "Its worker died each time that it was tried, most likely for want of memory."


def on_local_workers(count: int, setup: Setup, orders: Iterable[Order], progress: Progress) -> Iterator[Outcome]:
    with local_cluster(count) as cluster, Client(cluster, set_as_default=False) as client:
        yield from _share_out(client, setup, orders, progress)


def on_scheduler(address: str, setup: Setup, orders: Iterable[Order], progress: Progress) -> Iterator[Outcome]:
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise MeiError(f"Cannot reach a Dask scheduler at {address} ({error}). Give it as tcp://HOST:PORT.") from None
    with silence_logging_cmgr(logging.CRITICAL), client:
        yield from _share_out(client, setup, orders, progress)


@contextmanager
def local_cluster(count: int) -> Iterator[SpecCluster]:
    """Dask runs whatever it is sent, so this one listens on loopback alone, and only to holders of a key made now."""
    import torch

    security = Security.temporary()
    private = {
        "host": "127.0.0.1",
        "protocol": "tls://",
        "security": security,
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
    }
    each = private | {"nthreads": 1, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    environments = worker_environments(count, CPU_COUNT, torch.cuda.device_count())
    workers = {n: {"cls": Nanny, "options": each | {"env": env}} for n, env in enumerate(environments)}
    scheduler = {"cls": Scheduler, "options": private | {"port": 0}}
    with (
        dask.config.set(_NO_WEB_PAGES),
        dask.config.set(NO_TRIMMING),
        SpecCluster(workers, scheduler, security=security, silence_logs=logging.CRITICAL) as cluster,
    ):
        yield cluster


def worker_environments(count: int, cores: int, gpus: int) -> list[dict[str, str]]:
    """The workers share the cores evenly, and take the GPUs in turn."""
    threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, cores // count))
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    cards = visible.split(",") if visible else [str(number) for number in range(gpus)]
    shares = {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
    return [shares | ({"CUDA_VISIBLE_DEVICES": cards[n % gpus]} if gpus else {}) for n in range(count)]


def _share_out(client: Client, setup: Setup, orders: Iterable[Order], progress: Progress) -> Iterator[Outcome]:
    """One story is out for each worker, so that memory does not grow with the corpus. Workers may come and go."""
    orders, out = iter(orders), dict[Future[Outcome], str]()
    done: SimpleQueue[Future[Outcome]] = SimpleQueue()
    try:
        with dask.config.set(_LARGE_FILES), _sending_weights(client, setup) as weights:
            had_workers = True
            while True:
                workers = len(client.nthreads())
                if not workers or not had_workers:
                    progress("Waiting for a worker", min(workers, 1), 1)
                had_workers = bool(workers)
                for order in islice(orders, max(0, max(workers, 1) - len(out))):
                    future = client.submit(partial(_tag_story, setup, weights, order), key=f"mei-{uuid.uuid4().hex}")
                    out[future] = order.story
                    future.add_done_callback(done.put)
                if not out:
                    return
                with suppress(Empty):
                    future = done.get(timeout=_SECONDS_BETWEEN_LOOKS)
                    yield _outcome(future, out.pop(future))
    except (OSError, CancelledError, RuntimeError, ImportError, ClosedClientError) as error:
        raise MeiError(
            f"The cluster failed ({type(error).__name__}: {error}). Check that it is running, and that its workers "
            "have this release of MEI Workbench. The same command carries on where this one stopped."
        ) from None


def _outcome(future: Future[Outcome], story: str) -> Outcome:
    try:
        return future.result()
    except KilledWorker:
        return Outcome(story, error=_KILLED)
    finally:
        future.release()


def _tag_story(setup: Setup, weights: Path | None, order: Order) -> Outcome:
    if weights:
        setup = replace(setup, model=str(get_worker().local_directory / weights))
    return carry_out(setup, order)


@contextmanager
def _sending_weights(client: Client, setup: Setup) -> Iterator[Path | None]:
    """Of a model that is a folder here, yield where each worker has its copy, within its own scratch folder."""
    if setup.model.removesuffix(FAST_SUFFIX) in MODELS or not Path(setup.model).is_dir():
        yield None
        return
    plugin = _Weights(Path(setup.model))
    client.register_plugin(plugin)
    try:
        yield plugin.place
    finally:
        client.unregister_worker_plugin(plugin.name)


class _Weights(WorkerPlugin):
    def __init__(self, folder: Path) -> None:
        self.name = f"mei-{uuid.uuid4().hex}"
        self.place = Path(self.name, folder.resolve().name)
        self._files = {file.name: file.read_bytes() for file in (folder / "config.json", *folder.glob("*.safetensors"))}

    def setup(self, worker: Worker) -> None:
        folder = worker.local_directory / self.place
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self._files.items():
            (folder / name).write_bytes(data)

    def teardown(self, worker: Worker) -> None:
        shutil.rmtree(Path(worker.local_directory, self.name), ignore_errors=True)
