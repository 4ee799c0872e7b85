"""A drivetrain as its author wrote it, and the files that it is read from and written to."""
