"""The one reader of values over time: inputs, cycles and measured logs."""
