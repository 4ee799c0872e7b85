"""Which gear to be in, and how to get there."""
