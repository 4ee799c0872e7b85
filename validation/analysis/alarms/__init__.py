"""What a real vehicle would not do, or would not survive. `alarms.py` finds all of it in a run."""
