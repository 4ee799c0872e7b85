"""One running instance: its variables, settings and state by name."""
