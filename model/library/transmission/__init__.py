"""Gears, gearboxes and differentials."""
