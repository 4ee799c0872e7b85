"""Batteries, and what draws on them."""
