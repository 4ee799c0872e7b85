"""Holds the derivation to a second one, and to the textbook."""
