"""Orders: the linear answer to the pulses, a run-up in the FMU that checks it, and their page."""
