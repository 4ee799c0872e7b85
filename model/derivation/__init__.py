"""From a description to the system of equations."""
