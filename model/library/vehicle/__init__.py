"""Wheels, tires and the body."""
