"""Builders for small vehicles of our own."""

import json


def jbeam(content):
    return json.dumps(content, indent=1, ensure_ascii=False)


def slots(*names, **defaults):
    """A slot given by name alone holds the part of that name."""
    rows = [[name, default, ""] for name, default in ({name: name for name in names} | defaults).items()]
    return {"slots": [["type", "default", "description"], *rows]}


def variables(**ranges):
    """Each as (default, min, max)."""
    header = ["name", "type", "unit", "category", "default", "min", "max"]
    return [header, *([f"${name}", "range", "", "", *values] for name, values in ranges.items())]


def powertrain(*rows):
    return {"powertrain": [["type", "name", "inputName", "inputIndex"], *rows]}
