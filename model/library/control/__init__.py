"""Controllers and signal sources."""
