"""The directive `command-line`: each command's usage and options, read from the program itself."""

import re

import typer
from sphinx.util.docutils import SphinxDirective

from halfshaft.cli import application


def plain(text):
    """Help is plain text, which Markdown must leave alone."""
    return re.sub(r"([\\`*_<>|\[\]])", r"\\\1", " ".join(text.split()))


def described(name, command):
    context = command.context_class(command, info_name=f"halfshaft {name}")
    usage = " ".join([context.info_name, *command.collect_usage_pieces(context)])
    yield from (f"## halfshaft {name}", "", plain(command.help), "", f"    {usage}", "")
    if records := list(filter(None, (each.get_help_record(context) for each in command.params))):
        yield from ("| Argument or option | Meaning |", "|---|---|")
        for spelling, meaning in records:
            yield "| `" + spelling.replace("|", r"\|") + f"` | {plain(meaning)} |"
    yield ""


class CommandLine(SphinxDirective):
    def run(self):
        commands = typer.main.get_command(application()).commands
        text = "\n".join(line for name, command in commands.items() for line in described(name, command))
        return self.parse_text_to_nodes(text, allow_section_headings=True)


def setup(app):
    app.add_directive("command-line", CommandLine)
