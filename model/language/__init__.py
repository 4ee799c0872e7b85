"""What the author of a component writes with."""
