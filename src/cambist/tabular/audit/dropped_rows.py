"""Asks about rows that only a pass over the file shows: totals, rows outside the balance, and a second table."""

from collections.abc import Iterator, Sequence

from cambist.model.errors import FileChoice, FileQuestion
from cambist.model.formatting import first_named
from cambist.model.unclear import choice, question
from cambist.tabular.audit.reconciliation import Reconciliation
from cambist.tabular.audit.total_rows import MOST_SUSPECTS, Suspect, TotalRows
from cambist.tabular.layout import Layout
from cambist.tabular.reading import Condition, Setting
from cambist.tabular.selection import ROW
from cambist.tabular.table import Table, is_value

_LONGEST_LABEL = 24


def row_questions(
    table: Table, layout: Layout, totals: TotalRows, balance: Reconciliation | None
) -> Iterator[FileQuestion]:
    """Yield the questions that a finished pass leaves."""
    has_balance = layout.balance is not None and balance is not None and balance.findings.steps
    # A row that moves the balance is no total.
    if suspected := [
        each for each in totals.suspected if not (has_balance and each.cells[layout.balance or 0].strip())
    ]:
        yield _ask_about_totals(table, layout, suspected, totals.last_amount_row)
    if header := totals.other_header:
        below = f"{header}.."
        choices = [
            choice(f"Only the rows above row {header}", _rule("skip", ROW, below)),
            choice(
                "All rows: both tables have the same columns",
                _rule("skip", ROW, str(header)),
                _rule("moved", ROW, below),
            ),
            choice(f"Only the table below row {header}", Setting("header", str(header))),
        ]
        yield question(f"Row {header} heads another table. Which rows count?", choices)


def _ask_about_totals(table: Table, layout: Layout, suspected: Sequence[Suspect], last_row: int) -> FileQuestion:
    numbers = [str(each.number) for each in suspected]
    rows = ",".join(numbers)
    skip = [_rule("skip", ROW, rows), *_skip_by_label(table, layout, suspected[0])]
    choices = [choice("Totals: leave them out", *skip), choice("Transactions: count them", _rule("moved", ROW, rows))]
    if suspected[-1].number == last_row:
        first = len(table.top) + 1
        meaning = f"The last is a closing balance, and row {first} the opening one: leave them all out"
        choices.append(choice(meaning, *skip, _rule("skip", ROW, str(first))))
    shown = first_named(numbers)
    if len(suspected) == MOST_SUSPECTS:  # Their numbers would then settle only the first of them.
        choices, shown = [*_skip_by_blank(table, layout, suspected), *choices], f"{shown}, at least"
    return question(f"These rows say total, or equal the sum of those above: {shown}. What are they?", choices)


def _skip_by_label(table: Table, layout: Layout, total: Suspect) -> list[Setting]:
    """Return a rule for the other rows that have a total's label, such as the total of the other side."""
    place = total.number - len(table.top) - 1
    for n, label in enumerate(cell.strip() for cell in total.cells[: table.width]):
        rows = [index for index, cell in enumerate(table.cells(n)) if cell.strip() == label]
        is_label = n not in layout.used and 0 < len(label) <= _LONGEST_LABEL and not is_value(label)
        if is_label and len(rows) > 1 and rows[0] >= place - 1:
            return [Setting("skip", conditions=(Condition.one_of(table.as_argument(n), [label]),))]
    return []


def _skip_by_blank(table: Table, layout: Layout, totals: Sequence[Suspect]) -> list[FileChoice]:
    """Return a choice that leaves out all the totals, if there is a column that they alone leave empty."""
    numbers = {each.number for each in totals}
    others = [row for number, row in enumerate(table.first_rows.rows, len(table.top) + 1) if number not in numbers]
    others = [row for row in others if "".join(row).strip()]
    for n in (n for n in range(table.width) if n not in layout.used):
        if not any(each.cells[n].strip() for each in totals) and all(row[n].strip() for row in others):
            meaning = f"Totals, as is every row with nothing in {table.names([n])}: leave them all out"
            return [choice(meaning, _rule("skip", table.as_argument(n), ""))]
    return []


def rows_outside_balance(table: Table, layout: Layout, balance: Reconciliation | None) -> Iterator[FileQuestion]:
    """Ask about rows that have no balance where the others have one, as pending payments do."""
    if balance and (row := balance.row_outside) and layout.balance is not None and not layout.reading.of("moved"):
        name = table.as_argument(layout.balance)
        choices = [
            choice("No: leave them out", _rule("skip", name, "")),
            choice("Yes: count them", _rule("moved", name, "")),
        ]
        text = f"Rows such as {row} are not in the balance {table.names([layout.balance])}. Did they move money?"
        yield question(text, choices, table.name(layout.balance))


def _rule(role: str, column: str, values: str) -> Setting:
    return Setting(role, conditions=(Condition(column, values),))
