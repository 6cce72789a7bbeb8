"""An output that keeps a question's added columns in memory, for a data frame."""

from cambist.export.delimited import Columns, Rows


class KeptColumns:
    """Keeps the cells that follow the input's `width` columns, column by column."""

    def __init__(self, width: int) -> None:
        self.columns: dict[str, list[str]] = {}
        self._width = width

    def start(self, top: Rows) -> None:
        """Take the added columns' names from the header."""
        self.columns = {name: [] for name in top[-1][self._width :]}

    def write(self, columns: Columns) -> None:
        """Add the next rows."""
        for kept, cells in zip(self.columns.values(), columns[self._width :], strict=True):
            kept += cells

    def finish(self, summary: object) -> None:
        """Do nothing: the answer is the summary."""
