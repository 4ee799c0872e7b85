"""The forced response of a drivetrain that turns steadily, order by order."""
