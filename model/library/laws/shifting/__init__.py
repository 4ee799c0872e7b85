"""What gearboxes share.

Which gear to be in: `selection`, and for an automatic `schedule`, `restraint` and `automatic`.
How to get there with the drive open: `interruption`.
How to get there from clutch to clutch: `overlap`, with `senses` and `inertia_phase`.
What that means for planetary sets: `clutch_table` and `elements`.
"""
