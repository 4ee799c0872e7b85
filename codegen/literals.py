"""Users' text as C."""

import re

_ESCAPED = re.compile(rb'[^ -~]|["*/?\\]')


def c_string(text: str) -> str:
    """A C literal for any text. Trigraphs and the marks of a comment cannot form in it."""
    return '"' + _ESCAPED.sub(lambda byte: b"\\%03o" % byte[0][0], text.encode()).decode() + '"'
