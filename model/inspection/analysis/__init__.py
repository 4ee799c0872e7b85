"""Works out inertias, locks and modes at an operating point."""
