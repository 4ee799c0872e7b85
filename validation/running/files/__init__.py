"""Where a command's files go, while it runs and when it is done."""
