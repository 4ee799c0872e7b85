"""Sizes past which a vehicle is refused at once. Each is far above real use."""

MAX_SLOT_DEPTH = 50  # the game's own limit
MAX_FITTED_PARTS = 5000
MAX_EXPRESSION_LENGTH = 2000
#: Files of any kind in a folder or an archive.
MAX_FILES = 100_000
#: The unpacked size of all .jbeam, .pc, .json and .csv files. Meshes and textures are never read.
MAX_TEXT_BYTES = 256 * 2**20
