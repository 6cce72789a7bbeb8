"""Builds a command from a method of `Cambist`: its flags, the call, and the printing of its answer."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from itertools import islice
from typing import Any, get_origin

import click

from cambist.blocking import ask
from cambist.cli.file_questions import ask_user
from cambist.cli.output import IN_PART, present
from cambist.cli.progress import progress_bar
from cambist.model.arguments import Argument, arguments_as_flags, arguments_of, flag
from cambist.model.errors import UnclearFile
from cambist.parse.pairs import pair_named
from cambist.question_table import Method, Question

_JSON_HELP = "Print the structured result."

json_option = click.option("--json", "as_json", is_flag=True, help=_JSON_HELP)


def command_for(question: Question, hook: click.Command | None = None) -> click.Command:
    """Build a question's command. A `hook` is one that does more than `answer`, and gets the flags that it lacks."""
    command = hook or click.Command(None, callback=partial(answer, question.method))
    command.name, command.help = question.command.name, question.command.help
    add_parameters(command, question.method)
    command.params.append(click.Option(["--json", "as_json"], is_flag=True, help=_JSON_HELP))
    return command


def add_parameters(command: click.Command, method: Method) -> None:
    """Give a command a parameter for each argument of `method` that it does not declare itself.

    An argument without a default is positional, and any other is a flag. `path` and `text` together are FILE.
    """
    own = {parameter.name for parameter in command.params}
    arguments = [each for each in arguments_of(method) if each.name not in own and each.name != "text"]
    command.params[:0] = map(_parameter, arguments)
    if any(each.name == "amount" and each.is_required for each in arguments):
        # Unknown options pass as arguments, so that -1.005 is an amount.
        command.context_settings["ignore_unknown_options"] = True


def _parameter(argument: Argument) -> click.Parameter:
    name, declared = argument.name, argument.declared
    if name == "path":
        return click.Argument([name], metavar="FILE")
    if argument.is_required and not declared.required:
        if name == "quote":
            return click.Argument([name], required=False, callback=_quote_unless_base_is_a_pair)
        is_list = get_origin(argument.annotation) is Sequence
        return click.Argument([name], nargs=-1 if is_list else 1, required=True, metavar=declared.metavar)
    spellings, text = [flag(name), name], f"{declared.description}."
    if name == "output":
        spellings, text = [*spellings, "-o"], f"{text} - is stdout."
    if argument.kind is bool:
        return click.Option(spellings, is_flag=True, help=text)
    presence: dict[str, Any] = {"default": argument.default, "show_default": True}
    if declared.required:
        presence = {"required": True}
    return click.Option(spellings, type=argument.kind, metavar=declared.metavar, help=text, **presence)


def _quote_unless_base_is_a_pair(ctx: click.Context, parameter: click.Parameter, quote: str | None) -> str:
    if quote is None and not ctx.resilient_parsing and not pair_named(ctx.params["base"]):
        raise click.MissingParameter(ctx=ctx, param=parameter, param_hint="'QUOTE'")
    return quote or ""


def call(method: Method, /, **arguments: Any) -> Any:
    """Ask a question and return its answer. A `path` of `-` is stdin, and an `output` of `-` is stdout."""
    if arguments.get("path") == "-":
        arguments |= {"path": None, "text": _read_stdin()}
    if arguments.get("output") == "-":
        arguments["output"] = sys.stdout.buffer
    with arguments_as_flags(), progress_bar() as progress:
        if "progress" in signature(method).parameters:
            arguments["progress"] = progress
        return ask(lambda cambist: method(cambist, **arguments))


def answer(method: Method, /, *, as_json: bool, presenting: Callable[..., None] = present, **arguments: Any) -> None:
    """Ask a question, print its answer, and exit with 3 if that is not complete."""
    to_stdout = arguments.get("output") == "-"
    if to_stdout and as_json:
        raise click.UsageError("Both --json and the export would go to stdout. Give one, or --output FILE.")
    result = _call_and_ask(method, arguments)
    with arguments_as_flags():
        presenting(result, as_json=as_json, beside_export=to_stdout)
    click.get_current_context().exit(0 if getattr(result, "complete", True) else IN_PART)


def _call_and_ask(method: Method, arguments: dict[str, Any]) -> Any:
    """Call a method. In a terminal, put any questions about its file to the user, and call it with the answers."""
    while True:
        try:
            return call(method, **arguments)
        except UnclearFile as error:
            if arguments.get("path") == "-" or not (sys.stdin.isatty() and sys.stderr.isatty()):
                raise
            arguments = ask_user(error.questions, arguments)


def _read_stdin() -> bytes:
    """Read stdin, up to a little past the limit on a file's size."""
    from cambist.tabular.formats.sheet import MOST_BYTES

    # In pieces: one read would set the whole limit aside.
    return b"".join(islice(iter(partial(sys.stdin.buffer.read, 2**20), b""), MOST_BYTES // 2**20 + 1))
