"""What changes a ratio or splits a torque: gears, gearboxes, converters and differentials."""
