"""The validation report: what it runs, its page and its plots."""
