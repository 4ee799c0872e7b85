"""Sizes past which input is refused at once. Each is far above real use."""

MAX_FILE_BYTES = 16 * 2**20
MAX_NESTING = 64
MAX_COMPONENTS = 1000
MAX_NAME_LENGTH = 200
MAX_TABLE_POINTS = 1000
MAX_SUBSTEPS_PER_STEP = 10_000_000
