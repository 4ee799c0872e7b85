"""Engines, motors and other sources of torque."""
