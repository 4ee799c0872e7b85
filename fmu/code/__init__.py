"""The C sources of an FMU."""
