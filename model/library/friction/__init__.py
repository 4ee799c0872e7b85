"""Clutches and brakes, and the law of a friction element."""
