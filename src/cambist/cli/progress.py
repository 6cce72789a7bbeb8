"""A progress bar, where somebody is watching."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from cambist.model.formatting import one_line
from cambist.model.progress import Progress

_WHOLE = 1000
_WIDTH = 20
# The brackets, the percentage and the spaces around them.
_TRIMMINGS = 14
_ERASE_LINE_ABOVE = "\x1b[A\x1b[2K"


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """The bar appears with the first step, so an answer from the store shows none. It is gone when the work is."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = click.progressbar((), length=_WHOLE, width=_WIDTH, file=sys.stderr, show_eta=False, item_show_func=_label)
    with ExitStack() as shown:

        async def advance(done: int, total: int, what: str) -> None:
            # The total grows as work is found, so the bar may step back.
            bar.finished, bar.pos, bar.current_item = False, _WHOLE * done // total, what
            if not bar.entered:
                shown.callback(click.echo, _ERASE_LINE_ABOVE, nl=False, err=True)
                shown.enter_context(bar)
            bar.render_progress()

        yield advance


def _label(what: str | None) -> str:
    """A line that wraps cannot be written over."""
    return one_line(what or "", max(1, shutil.get_terminal_size().columns - _WIDTH - _TRIMMINGS))
