"""Readers turn a file into a description and stop there."""
