"""Compiling for any platform, filling templates, and the cache of what is slow to make."""
