"""The FMI 2.0 wrapper, model description, compiler and package."""
