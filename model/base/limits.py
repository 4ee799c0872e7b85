"""Sizes past which input is refused at once. Each is far above real use."""

MAX_FILE_BYTES = 16 * 2**20
MAX_NESTING = 64
MAX_COMPONENTS = 1000
MAX_SUBSYSTEM_DEPTH = 16
MAX_NAME_LENGTH = 200
MAX_TABLE_POINTS = 1000
MAX_GRID_POINTS = 2500
MAX_SUBSTEPS_PER_STEP = 10_000_000
MAX_MADE_ENTRIES = 4 * MAX_GRID_POINTS  # in a subsystem's value: the largest grid, with its axes and rows
