"""A plant's end, with threads and forked children about. A fault here would kill the process, so each has its own."""

import os
import subprocess
import sys

import pytest

from halfshaft.validation.running.loading import native
from tests.support import fmu_of

STEPPING = """
import sys, threading, halfshaft

def stepping(count, length):
    plant, begun, errors = halfshaft.start(sys.argv[1], count=count), threading.Event(), []

    def run():
        try:
            while True:
                plant.step(length, Throttle=0.5), plant["Speed"], begun.set()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start(), begun.wait()
    return plant, thread, errors
"""


def run(script, tmp_path):
    command = [sys.executable, "-c", STEPPING + script, fmu_of("4x4", vehicle=True)]
    done = subprocess.run(
        command, env=os.environ | {"TMPDIR": str(tmp_path)}, capture_output=True, timeout=120
    )
    assert (done.returncode, list(tmp_path.iterdir())) == (0, []), done.stderr.decode()


def test_a_plant_may_be_closed_or_left_while_a_thread_steps_it(tmp_path):
    script = """
for count, length in [(None, 0.001), (None, 20), (4, 0.001), (4, 5)]:
    plant, thread, errors = stepping(count, length)
    plant.close(), thread.join()
    assert "has been closed" in str(errors[0]), errors
left = stepping(None, 20), stepping(4, 5)
"""
    run(script, tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_forked_child_leaves_its_parent_s_files(tmp_path):
    script = """
import os
plant, *_ = stepping(None, 20)
files = os.listdir(os.environ["TMPDIR"])
if not (child := os.fork()):
    sys.exit()
assert os.waitpid(child, 0)[1] == 0 and os.listdir(os.environ["TMPDIR"]) == files != []
"""
    run(script, tmp_path)


def test_on_windows_all_processes_load_one_file_that_is_kept_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("HALFSHAFT_CACHE", str(tmp_path))
    for _ in range(2):
        with native._file_of(b"library", ".dll") as path:
            assert path.read_bytes() == b"library"
        assert list(tmp_path.iterdir()) == [path]
        path.write_bytes(b"damaged")
