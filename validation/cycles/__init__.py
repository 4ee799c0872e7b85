"""Drive cycles: their speeds, following one with the driver, and what the vehicle used on the way."""
