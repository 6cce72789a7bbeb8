"""Finds parameter descriptions in `Annotated[int, "text"]` and in a docstring's `Args:` section."""

import inspect
import re
from collections.abc import Iterable
from types import UnionType
from typing import Annotated, Union, get_args, get_origin

from pydantic.fields import FieldInfo

_ARGS_SECTION = re.compile(r"^(?:Args|Arguments|Parameters):[ \t]*\n(?:[ \t]+.*\n?|\n)+", re.MULTILINE)


def split_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """Return the docstring without its `Args:` section, and what that section says of each parameter."""
    text = inspect.cleandoc(docstring).strip()
    section = _ARGS_SECTION.search(text)
    if section is None:
        return text, {}

    from docstring_parser import ParseError, google  # only for servers that need it

    try:
        parameters = google.parse("\n" + section[0]).params
    except ParseError:
        return text, {}
    described = {p.arg_name: " ".join(p.description.split()) for p in parameters if p.description}
    return (text[: section.start()] + text[section.end() :]).strip(), described


def annotated_text(field: FieldInfo) -> str | None:
    """Return the string in a parameter's `Annotated`, which may be inside `... | None`."""
    notes: Iterable[object] = field.metadata
    if get_origin(field.annotation) in (Union, UnionType):
        members = [member for member in get_args(field.annotation) if get_origin(member) is Annotated]
        notes = [*(note for member in members for note in member.__metadata__), *notes]
    # The last one wins, so that a parameter can reword a shared alias.
    return next((note for note in reversed(list(notes)) if isinstance(note, str)), None)
