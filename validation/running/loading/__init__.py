"""From a model or a packed FMU to a loaded library, and the native run loop."""
