"""Shows a progress bar on stderr, if that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from cambist.model.formatting import one_line
from cambist.model.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """Yield a callback that draws the bar. It appears with the first step, so a stored answer shows none."""
    bar: Any = None
    with ExitStack() as shown:

        async def advance(done: int, total: int, what: str) -> None:
            nonlocal bar
            if bar is None:
                from rich import console, progress

                label = progress.TextColumn(" {task.description}", markup=False)
                columns = (progress.BarColumn(20), progress.TaskProgressColumn(), label)
                bar = progress.Progress(
                    *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
                )
                shown.enter_context(bar).add_task("", visible=False)
            bar.update(0, completed=done, total=total, description=one_line(what, 200), visible=True, refresh=True)

        yield advance if sys.stderr.isatty() else None
