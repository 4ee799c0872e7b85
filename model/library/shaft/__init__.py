"""Inertias, springs and what else a shaft is made of."""
