"""Finds figures, events and faults in a recorded run."""
