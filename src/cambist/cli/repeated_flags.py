"""Keeps a flag that is given twice from losing a value. Left to itself, Click takes the last and says nothing."""

from typing import Any

import click

from cambist.model.arguments import LISTS


def guard_repeated_flags(command: click.Command) -> None:
    """Make each one-value flag of a command, and of the commands under it, join or refuse a second value.

    The command still receives one value. A flag that is declared as `multiple` is left as it is.
    """
    for option in command.params:
        if isinstance(option, click.Option) and not (option.is_flag or option.multiple):
            _collect_every_value(option)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            guard_repeated_flags(subcommand)


def _collect_every_value(option: click.Option) -> None:
    if option.callback:
        raise TypeError(f"{option.opts[0]} has a callback, which would be lost. Check its value in the command.")
    option.multiple, option.callback = True, _single_value
    # Click's releases mark a missing default in different ways, but all describe it as None.
    if (default := option.to_info_dict()["default"]) is not None:
        option.default = (default,)


def _single_value(ctx: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    """Return a flag's value. The parts of a list such as `--where` are joined, and any other rivals are refused."""
    different = list(dict.fromkeys(values))
    if len(different) < 2:
        return next(iter(different), None)
    if option.name in LISTS:
        return "; ".join(different)
    given = " and ".join(f"'{value}'" for value in different)
    raise click.UsageError(f"{max(option.opts, key=len)} is given more than once: {given}. Give it once.", ctx)
