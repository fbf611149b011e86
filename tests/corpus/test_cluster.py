import os
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import dask
import psutil
import pytest
import torch
from distributed import Client, LocalCluster
from folders import NAMES, results, summary, tag, write, write_tales

from meicore.corpus import worker
from meicore.corpus.cluster import NO_TRIMMING, worker_environments
from meicore.corpus.worker import Order, Setup, carry_out
from meicore.errors import MeiError
from meicore.meira.weights import shipped_weights
from meicore.samples import samples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Dask sets its workers' thread counts in the environment of the process that starts them.
    with patch.dict(os.environ):
        yield


@pytest.fixture
def client(tmp_path, monkeypatch):
    """The workers stand in another folder, where the run's paths mean nothing."""
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        dask.config.set(NO_TRIMMING),
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        monkeypatch.chdir(tmp_path)
        yield client


def test_local_workers_write_what_one_process_does():
    write_tales(4)
    write("books/empty.txt", "")
    tag(out="alone", status=1)
    assert "Error: empty.txt" in tag("--workers", "2", status=1)
    assert len(results()) == 4
    assert results() == results("alone")


def test_a_cluster_gets_the_weights_and_outlives_a_killed_worker(client):
    write_tales(len(NAMES))
    shutil.copytree(shipped_weights(fast=True), "my-model")
    tag("--model", "my-model", out="alone")
    pids = client.run(os.getpid)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(tag, "--model", "my-model", "--scheduler", client.scheduler.address)
        while not (busy := [address for address, tasks in client.processing().items() if tasks]) or not results():
            assert not run.done(), run.result()
            time.sleep(0.01)
        psutil.Process(pids[busy[0]]).kill()
        assert len(results()) < len(NAMES)
        run.result()
    assert set(summary("status").values()) == {"tagged"}
    assert results() == results("alone")
    client.wait_for_workers(2)
    assert client.run(os.getpid) != pids
    loads = client.run(lambda: worker._ready.cache_info().misses)
    assert max(loads.values()) == 1


def test_a_scheduler_that_does_not_answer_is_explained():
    write_tales(1)
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        told = tag("--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}", status=1)
    assert "Cannot reach a Dask scheduler" in told
    assert summary("status") == {"ada.txt": "waiting"}
    assert not Path("out/ada.json").exists()


def test_a_worker_with_another_model_tags_nothing():
    with pytest.raises(MeiError, match="same release"):
        carry_out(Setup("meira-h", fast=True, maker="an older one"), Order("ada.txt", b"Ada ran.", None, None))


def test_the_number_of_threads_changes_nothing():
    order = Order("tale.txt", samples()[0].text[:4000].encode(), None, None)
    setup, before, written = Setup("meira-h", fast=True).pinned(), torch.get_num_threads(), set()
    try:
        for threads in (1, 2):
            torch.set_num_threads(threads)
            written.add(carry_out(setup, order).result)
    finally:
        torch.set_num_threads(before)
    [result] = written
    assert b'"suggested"' in result


def test_local_workers_share_the_cores_and_take_the_gpus_in_turn(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    shares = [(env["OMP_NUM_THREADS"], env["CUDA_VISIBLE_DEVICES"]) for env in worker_environments(3, cores=8, gpus=2)]
    assert shares == [("2", "4"), ("2", "6"), ("2", "4")]
