"""From a file or Python objects to a description, and from there to SymPy equations."""
