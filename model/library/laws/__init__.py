"""Behaviour that several components share."""
