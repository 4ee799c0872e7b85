"""Loads an FMU, steps it and records it."""
