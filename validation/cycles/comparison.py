"""Several cycles side by side, and EPA's combined figure."""

from collections.abc import Mapping

from halfshaft.validation.cycles.consumption import Figures

_COMBINED = {"ftp75": 0.55, "hwfet": 0.45}  # shares of the distance
_PER_DISTANCE = ("litresper100km", "gramsco2perkm", "watthoursperkm")  # with or without "corrected" in front
_INVERSE = ("milespergallon", "range")


def with_combined(by_cycle: Mapping[str, Figures]) -> dict[str, Figures]:
    """Adds "combined" where the city test and the highway test are both there."""
    if not _COMBINED.keys() <= by_cycle.keys():
        return dict(by_cycle)
    parts = [(share, by_cycle[name]) for name, share in _COMBINED.items()]
    combined = {}
    for key in (key for key in parts[0][1] if key in parts[1][1]):
        if key.lower().endswith(_PER_DISTANCE):
            combined[key] = sum(share * figures[key] for share, figures in parts)
        elif key.lower().endswith(_INVERSE) and all(figures[key] for _, figures in parts):
            combined[key] = 1 / sum(share / figures[key] for share, figures in parts)
    return {**by_cycle, "combined": combined}
