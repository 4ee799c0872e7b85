"""Runs one FMU over many parameter values."""
