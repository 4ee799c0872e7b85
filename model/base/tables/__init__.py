"""The one reader of tables in text files, for logs, cycles and maps."""
