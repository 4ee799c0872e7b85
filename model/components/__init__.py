"""One component to a file. `catalogue` imports them all, so a new one needs no other change."""
