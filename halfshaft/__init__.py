"""Halfshaft."""
