from halfshaft.model.description import presets as bundled


def presets() -> dict[str, dict[str, str]]:
    """The bundled "drivetrains" and "scenarios", each as a one-line summary by name."""
    from halfshaft.validation.manoeuvres.scenarios import SCENARIOS

    scenarios = {name: scenario.summary for name, scenario in SCENARIOS.items()}
    return {"drivetrains": bundled.presets(), "scenarios": scenarios}
