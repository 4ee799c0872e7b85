"""The bundled drivetrains, one commented TOML file each."""
