import json

from tests.fmu.programs import build_driver, need_sanitizers, run

SANITIZERS = ["-Og", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


def test_a_million_calls_legal_and_not(car, tmp_path):
    """The driver fails on a wrong status or message; the sanitizers on a bad access, an overflow or a leak."""
    need_sanitizers(SANITIZERS)
    program = build_driver("abuse", car.folder, tmp_path / "abuse", ["fmi.c", *SANITIZERS])
    counts = json.loads(run(program, 1_000_000, 1))
    assert counts["calls"] >= 1_000_000
    assert counts["refusals"] > 100_000
    assert counts["steps"] > 50_000
    assert counts["recoveries"] > 5_000
    assert counts["damagedStates"] > 1_000
