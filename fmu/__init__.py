"""The FMI wrappers, model description, compiler, cache and package."""
