"""Plain numbers that several layers share. Importing them loads no SymPy."""

import math

GRAVITY = 9.80665  # m/s²
#: One rpm, in rad/s. Equations use the exact one of `functions`.
RPM = math.pi / 30
#: The Selector position in which an automatic holds the gear asked for.
FOLLOW_REQUEST = 3

#: K. Where a temperature starts, unless stated.
ROOM_TEMPERATURE = 293.15
