"""Where a sweep runs, and how it survives an interruption."""

import json
import socket

import pytest

from halfshaft import InputError, sweep
from halfshaft.validation.sweep import pool
from tests.support import run_cli

VARY = {"gearbox.finalDrive": "3:5:4", "body.mass": [-1, 1100, 1500]}


@pytest.fixture(scope="module")
def serial(car):
    return sweep(car, VARY, jobs=1).rows


def test_several_processes_give_the_serial_table_to_the_last_bit(car, serial):
    assert len({row["timeTo100"] for row in serial}) == 8 + 1
    steps = []
    assert sweep(car, VARY, jobs=2, progress=lambda done, _: steps.append(done)).rows == serial
    assert steps[-1] == len(serial) > len(steps)  # it came back in batches


def test_a_dask_cluster_gives_the_serial_table_to_the_last_bit(car, serial):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
        assert sweep(car, VARY, scheduler=cluster.scheduler_address).rows == serial
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 1


def test_a_scheduler_that_does_not_answer_is_bad_input(car, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(pool, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf, pytest.raises(InputError, match="no Dask scheduler answers"):
        deaf.bind(("127.0.0.1", 0))
        sweep(car, VARY, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_an_interrupted_sweep_keeps_its_rows_and_runs_only_the_rest(car, serial, tmp_path):
    def interrupt(done, _total):
        if done == 5:
            raise KeyboardInterrupt

    (tmp_path / "sweep.csv").write_text("finished earlier")
    with pytest.raises(KeyboardInterrupt):
        sweep(car, VARY, tmp_path, jobs=1, progress=interrupt)
    assert len((tmp_path / "unfinished.csv").read_text().splitlines()) == 1 + 5
    assert (tmp_path / "sweep.csv").read_text() == "finished earlier"

    journal = tmp_path / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])  # the power failed within the fifth row
    steps = []
    result = sweep(car, VARY, tmp_path, jobs=1, progress=lambda done, _: steps.append(done))
    assert (result.resumed, steps, result.rows) == (4, list(range(5, 13)), serial)
    assert not (tmp_path / "unfinished.csv").exists()
    assert [json.loads(json.loads(line)["of"]) for line in journal.read_text().splitlines()[5:]] == [
        [row[name] for name in VARY] for row in serial[4:]
    ]


def test_rows_of_another_run_are_neither_reused_nor_lost(car, tmp_path):
    def run(duration):
        return sweep(car, {"body.mass": [1200]}, tmp_path, duration=duration)

    short, longer, again = run(1), run(2), run(1)
    assert (longer.resumed, again.resumed) == (0, 1)
    assert again.rows == short.rows and longer.rows[0]["highestSpeed"] > short.rows[0]["highestSpeed"]


def test_a_folder_that_cannot_be_written_is_refused_before_the_run(car, tmp_path):
    (tmp_path / "file").touch()
    done = run_cli("sweep", car, "--vary", "body.mass=1200", "-o", tmp_path / "file" / "out")
    assert done.code == 2 and "cannot be written" in done.err
