"""The notice for an engine that was held where a real one would have stalled."""

from halfshaft.validation.running.instances.instance import Instance


def notices_after(fmu: Instance) -> list[str]:
    """For the run that `fmu` has just made."""
    names = {engine: f"{engine}.draggedTime" for engine in fmu.manifest.engines}
    return [
        f"{engine} was dragged below half of its idle speed for {fmu[name]:.3g} s and went on pulling, where a"
        " real engine would stall; give it stallRpm and starterTorque, or open the clutch"
        for engine, name in names.items()
        if name in fmu and fmu[name] > 0
    ]
