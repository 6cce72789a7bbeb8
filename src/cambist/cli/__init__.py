"""The `cambist` command."""

import click

from cambist.cli.adapter import command_for
from cambist.cli.call import call
from cambist.cli.hooks import HOOKS
from cambist.cli.install import install
from cambist.cli.output import Commands
from cambist.cli.repeated_flags import guard_repeated_flags
from cambist.cli.serve import serve
from cambist.cli.tables import tables
from cambist.question_table import QUESTIONS


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cambist")
def main() -> None:
    """Exact, sourced crypto prices and exchange rates.

    Exit codes: 0 answered, 1 failed, 2 wrong usage, 3 answered in part.
    """


for question in QUESTIONS:
    main.add_command(command_for(question, HOOKS.get(question.method)))
for command in (tables, serve, call, install):
    main.add_command(command)
guard_repeated_flags(main)
