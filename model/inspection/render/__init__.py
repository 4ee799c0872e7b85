"""Sets the findings as text, HTML, LaTeX and JSON."""
