"""From a car's spec sheet to a description. docs/spec-sheet.md states each law."""
