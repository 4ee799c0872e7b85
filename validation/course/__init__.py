"""How `simulate`, `sweep` and `validate` drive a model: by a scenario, by played inputs, or after a cycle."""
