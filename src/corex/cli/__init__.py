"""The `corex` command."""

import click

from corex.cli import auditing, batches, explaining, serving, tabular

_COMMANDS = [
    command
    for module in (explaining, auditing, batches, tabular, serving)
    for command in vars(module).values()
    if isinstance(command, click.Command)
]


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="corex-xai")
def main() -> None:
    """Explain a CNN's decisions with rules over its concepts and their spatial relations."""
