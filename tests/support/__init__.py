"""What tests share: FMUs that are built once, a driver for them, and the reference folder."""

from tests.support.builds import example, fmu_of, run_cli, shared
from tests.support.rig import Rig

__all__ = ["Rig", "example", "fmu_of", "run_cli", "shared"]
