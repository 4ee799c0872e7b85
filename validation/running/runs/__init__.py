"""Stepping instances under played inputs, and what that records."""
