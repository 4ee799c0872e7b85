"""What gearboxes share: which gear to be in (`selection`, `schedule`, `restraint`), and how to get there
(`interruption` with the drive open, `overlap` from clutch to clutch)."""
