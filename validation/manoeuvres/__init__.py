"""The ways to drive an FMU, each with its own checks."""
