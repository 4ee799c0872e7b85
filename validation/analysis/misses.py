"""The notice for a run in which the solver missed."""

from halfshaft.validation.running.runs.results import Results


def missed(results: Results) -> list[str]:
    if not results.misses:
        return []
    steps = f"{results.misses} step{'s' * (results.misses > 1)}"
    return [
        f"the solver ran out of rounds in {steps}, first at {results.first_miss:g} s, so its results are not exact"
        " there; SolverResidual gives the error. Look for parts that contradict each other, or lower MaxSubstep"
    ]
