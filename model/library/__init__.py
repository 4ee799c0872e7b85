"""The built-in components by family, and the laws that they share."""
