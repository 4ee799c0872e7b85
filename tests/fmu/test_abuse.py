import json

import pytest

from tests.fmu.programs import build_driver, need_sanitizers, run

pytestmark = pytest.mark.long

SANITIZERS = ["-Og", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


def abuse(fmu, interfaces, scratch):
    """The driver fails on a wrong status or message; the sanitizers on a bad access, an overflow or a leak."""
    need_sanitizers(SANITIZERS)
    plain_names = "-DFMI3_OVERRIDE_FUNCTION_PREFIX"
    program = build_driver("abuse", fmu.folder, scratch / "abuse", ["fmi.c", plain_names, *SANITIZERS])
    for interface in interfaces:
        counts = json.loads(run(program, 1_000_000, 1, interface))
        assert counts["calls"] >= 1_000_000
        assert counts["refusals"] > 100_000
        assert counts["steps"] > 50_000
        assert counts["recoveries"] > 5_000
        assert counts["damagedStates"] > 1_000


@pytest.mark.parametrize("version", [2, 3])
def test_a_million_calls_legal_and_not(version, offering_both, tmp_path):
    abuse(offering_both[version], ["co-simulation", "model-exchange"], tmp_path)
