"""Combustion engines, and the laws of their air, fuel and starting."""
