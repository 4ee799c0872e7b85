"""What an FMU declares: its variant, and its variables with their units, bounds and dependencies."""
