"""The step once more, from the same `System`, as CasADi functions that can be differentiated."""
