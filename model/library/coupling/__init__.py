"""Clutches, brakes and converters."""
