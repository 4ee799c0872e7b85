"""Fits a model's parameters to measured logs."""
