import errno
import json
import os
import socket
import sys
import time
from pathlib import Path

import psutil
import pytest
import spacy
from distributed import Client, LocalCluster
from filelock import FileLock

from sense_ner import tag_files
from sense_ner.jobs import dask_backend, job, run, staging, workers

CHECKPOINTS = Path(".m.csv.partial/checkpoints")
TEXT = "".join(f"Day {i} had the sound of dogs barking, and no smoke.\n\n" for i in range(1000))


@pytest.fixture(autouse=True)
def book(tmp_path, small_batches):
    """One document of about 25 batches, which the coordinator reads."""
    (tmp_path / "book.txt").write_text(TEXT)


@pytest.fixture
def library(tmp_path):
    """A directory of 20 partitions, which workers read."""
    (directory := tmp_path / "library").mkdir()
    for index in range(20):
        (directory / f"{index:02}.txt").write_text(f"Volume {index}.\n\n{TEXT[:2700]}")
    return "library"


@pytest.fixture(scope="module")
def dask_client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def expected(tag, rows):
    assert tag("book.txt", "-o", "clean.csv", "--workers", "1").code == 0
    assert len(rows("clean.csv")) == 2000
    return read_outputs("clean")


def read_outputs(stem):
    return [Path(f"{stem}{suffix}").read_bytes() for suffix in (".csv", ".documents.csv")]


def call_at_result(monkeypatch, number, action):
    """Call `action` once, when the result of that number arrives."""
    countdown = iter(range(number, -1000, -1))

    def unpack_results(data):
        if next(countdown) == 1:
            action()
        return workers.unpack_results(data)

    monkeypatch.setattr(run, "unpack_results", unpack_results)


def raise_disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def interrupt_job(tag, monkeypatch, path="book.txt"):
    call_at_result(monkeypatch, 10, raise_disk_full)
    result = tag(path, "-o", "m.csv", "--workers", "1")
    assert result.code == 1 and "No space left" in result.err
    assert not list(Path().glob("m.*"))


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_full_disk_leaves_no_output_and_next_run_resumes(tag, expected, monkeypatch):
    interrupt_job(tag, monkeypatch)
    truncated = next(CHECKPOINTS.iterdir())
    truncated.write_bytes(truncated.read_bytes()[:-3])
    assert "Resumed: 9 batches" in tag("book.txt", "-o", "m.csv", "--workers", "1").err
    assert read_outputs("m") == expected and not CHECKPOINTS.parent.exists()


def test_changed_text_invalidates_checkpoints(tag, rows, monkeypatch):
    interrupt_job(tag, monkeypatch)
    Path("book.txt").write_text(TEXT.replace("smoke", "odour", 1))
    assert tag("book.txt", "-o", "m.csv", "--workers", "1").code == 0
    assert [row["text"] for row in rows("m.csv")[1:4:2]] == ["odour", "smoke"]


def test_resume_reuses_only_unchanged_files(tag, rows, library, monkeypatch):
    interrupt_job(tag, monkeypatch, library)
    path = Path(library, "00.txt")
    path.write_text(path.read_text().replace("smoke", "odour", 1))
    assert "Resumed: 16 batches" in tag(library, "-o", "m.csv").err
    assert tag(library, "-o", "clean.csv").code == 0
    assert rows("m.csv")[1]["text"] == "odour" and read_outputs("m") == read_outputs("clean")


def test_changed_model_invalidates_checkpoints(tag, ruler, rows, monkeypatch):
    interrupt_job(tag, monkeypatch)
    nlp = spacy.load(ruler)
    nlp.get_pipe("entity_ruler").add_patterns([{"label": "TIME", "pattern": "Day"}])
    assert tag_files("book.txt", "m.csv", model=nlp).resumed_count == 0
    assert len(rows("m.csv")) == 3000


def test_resume_after_partial_commit(tag, expected, monkeypatch):
    commit_file = staging.commit_file

    def fail_on_main_output(source, target):
        (raise_disk_full if target.name == "m.csv" else commit_file)(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(staging, "commit_file", fail_on_main_output)
        assert tag("book.txt", "-o", "m.csv", "--workers", "1").code == 1
    assert not Path("m.csv").exists()
    assert tag("book.txt", "-o", "m.csv", "--workers", "1").code == 0
    assert read_outputs("m") == expected


def test_two_runs_cannot_share_an_output(tag):
    with FileLock(CHECKPOINTS.parent / "lock"):
        assert "another run is writing" in tag("book.txt", "-o", "m.csv").err


def test_default_worker_count_grows_with_input_size(tag, monkeypatch):
    counts = []

    def start_workers(task, count):
        counts.append(count)
        return workers.start_local_workers(task, 1)

    monkeypatch.setattr(os, "process_cpu_count", lambda: 4)
    monkeypatch.setattr(job, "start_local_workers", start_workers)
    monkeypatch.setattr(job, "BYTES_PER_WORKER", 5000)
    Path("short.txt").write_text("smoke")
    assert tag("short.txt").code == tag("book.txt").code == 0
    assert counts == [1, 4]


STALLING_COORDINATOR = """
import itertools, time
from sense_ner.cli import main
from sense_ner.jobs import finder, run, tagging
tagging.BATCH_SIZE, finder.CHUNK_SIZE, run.MAX_READ_LIMIT_BYTES = 2000, 1000, 0
unpack, counter = run.unpack_results, itertools.count(1)
run.unpack_results = lambda data: time.sleep(600 * (next(counter) == 8)) or unpack(data)
main()
"""


def kill_coordinator(*arguments):
    """Run the CLI until it has 8 checkpoints, kill it, and return its child processes."""
    process = psutil.Popen([sys.executable, "-c", STALLING_COORDINATOR, *map(str, arguments)])
    try:
        wait_until(lambda: process.poll() is not None or len(list(CHECKPOINTS.glob("*"))) == 8)
        return process.children()
    finally:
        process.kill()
        process.wait()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_killed_coordinator_leaves_no_local_workers_and_resumes(command, ruler, expected):
    arguments = ["tag", "book.txt", "-o", "m.csv", "--model", ruler, "--workers"]
    children = kill_coordinator(*arguments, 2)
    assert len(children) >= 2 and not list(Path().glob("m.*"))
    wait_until(lambda: not any(map(is_alive, children)))
    assert "Resumed" in command(*arguments, 1).err
    assert read_outputs("m") == expected


def test_killed_coordinator_leaves_no_dask_plugin(command, ruler, dask_client):
    def list_plugins(dask_worker=None, dask_scheduler=None):
        owner = dask_worker or dask_scheduler
        names = [*owner.plugins, *getattr(owner, "worker_plugins", ())]
        return [name for name in names if name.startswith("sense-ner")]

    address = dask_client.scheduler.address
    kill_coordinator("tag", "book.txt", "-o", "m.csv", "--model", ruler, "--scheduler", address)
    assert len(list(CHECKPOINTS.iterdir())) == 8
    wait_until(lambda: not dask_client.run_on_scheduler(list_plugins), timeout=30)
    wait_until(lambda: not any(dask_client.run(list_plugins).values()), timeout=30)


def test_dask_workers_read_files_or_else_receive_text(tag, library, dask_client, monkeypatch):
    scheduler = ("--scheduler", dask_client.scheduler.address)
    assert tag(library, "--keep", "folder", "-o", "clean.csv").code == 0
    with monkeypatch.context() as patch:
        patch.delattr(run.Coordinator, "_submit_batches")
        assert tag(library, "--keep", "folder", "-o", "read.csv", *scheduler).code == 0
    assert read_outputs("read") == read_outputs("clean")

    # The workers have another working directory, and so cannot open these relative paths.
    with monkeypatch.context() as patch:
        list_files = job.list_input_files
        patch.setattr(
            job, "list_input_files", lambda x: [f._replace(location=f.name) for f in list_files(x)]
        )
        assert tag(library, "--keep", "folder", "-o", "sent.csv", *scheduler).code == 0
    assert read_outputs("sent") == read_outputs("clean")

    monkeypatch.chdir(library)
    output = tag("00.txt", "--keep", "folder", *scheduler).out
    assert json.loads(output.splitlines()[0])["folder"] == "library"


def test_tag_and_harvest_survive_the_loss_of_a_dask_worker(
    command, library, dask_client, monkeypatch
):
    pattern = {"label": "SOUND", "pattern": [{"LOWER": "sound"}, {"LOWER": "of"}]}
    Path("patterns.jsonl").write_text(json.dumps(pattern))
    tag = ("tag", "book.txt", library, "-o")
    harvest = ("harvest", "book.txt", library, "--patterns", "patterns.jsonl", "-o")
    assert command(*tag, "clean.csv", "--workers", "1").code == 0
    assert command(*harvest, "clean.jsonl", "--workers", "1").code == 0
    assert json.loads(Path("clean.jsonl").read_text().splitlines()[0])["count"] > 1000

    worker = psutil.Process(min(dask_client.run(os.getpid).values()))
    call_at_result(monkeypatch, 5, worker.kill)
    scheduler = ("--scheduler", dask_client.scheduler.address)
    assert command(*tag, "m.csv", *scheduler).code == 0
    assert not is_alive(worker)
    assert command(*harvest, "m.jsonl", *scheduler).code == 0
    assert read_outputs("m") == read_outputs("clean")
    assert Path("m.jsonl").read_bytes() == Path("clean.jsonl").read_bytes()


def test_unreachable_scheduler_is_an_error(tag, monkeypatch):
    monkeypatch.setattr(dask_backend, "CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistening_socket.getsockname()[1]}"
        result = tag("book.txt", "-o", "m.csv", "--scheduler", address)
    assert result.code == 1 and "no Dask scheduler answers" in result.err
