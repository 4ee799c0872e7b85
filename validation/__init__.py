"""Runs FMUs through FMPy, and checks and plots what they do."""
