"""Asks about the columns of money that a reading does not account for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cambist.model.errors import FileChoice, FileQuestion
from cambist.model.unclear import choice, question, with_choices
from cambist.tabular import vocabulary as terms
from cambist.tabular.audit.directions import direction_questions
from cambist.tabular.audit.subject import Subject
from cambist.tabular.audit.wording import asset_name
from cambist.tabular.layout import AssetSource
from cambist.tabular.propose.assets import NO_COLUMN, asset_options, at, is_size, own_asset
from cambist.tabular.propose.relations import Relation, fee_by_balance, relation, unused_sums
from cambist.tabular.reading import NONE, Condition, Setting
from cambist.tabular.row_rules import REVERSED

_TICKER = re.compile(r"\b[A-Z]{3,6}\b")


def sum_questions(subject: Subject) -> Iterator[FileQuestion]:
    """Ask what each column is that may be a fee, the other side of an exchange, or the amount of other rows."""
    columns, layout = subject.columns, subject.layout
    if any(term.column in columns.fees for term in layout.principals):
        return  # The caller values the fees by themselves.
    if _sums_balance(subject):
        return
    used = (n for n in unused_sums(columns, layout) if any(columns.numbers(n)[row] for row in _wanted(subject)))
    found = {n: relation(columns, layout.principals, n) for n in used}
    other_sides = [n for n in found if found[n] is Relation.OTHER_SIDE]
    if len(other_sides) == 1:
        yield _ask(
            subject, other_sides[0], _as_other_side(subject, subject.setting("counter", other_sides[0]), other_sides[0])
        )
    elif other_sides:
        yield _ask_for_other_side(subject, other_sides)
    if not other_sides:
        yield from _price_alone(subject)
    for n in found:
        if found[n] is Relation.FEE:
            yield _ask(subject, n, _as_fee(subject, n, other_sides))
        elif found[n] is Relation.OTHER_ROWS:
            yield _ask(subject, n, _as_more_amounts(subject, n))
    yield from _fees_of_trades(subject)
    yield from _fees_unlike_the_export(subject)


def amount_questions(subject: Subject) -> Iterator[FileQuestion]:
    """Ask where the amount is a running balance or the price of one piece, since adding those up means nothing."""
    table, layout, balance = subject.table, subject.layout, subject.columns.balance
    term, name = layout.terms[0], table.names([layout.amount])
    if balance and _sums_balance(subject) and not layout.reading.get("balance"):
        choices = [choice(f"{table.names([n])} is", subject.setting("amount", n)) for n in balance.amounts[:1]]
        choices.append(choice(f"Add up {name} all the same", Setting("balance", NONE)))
        yield question(f"{name} is a running balance. Which column is the amount?", choices, table.name(layout.amount))
    counts = subject.columns.headed(terms.QUANTITY, unused_sums(subject.columns, layout))
    counts = [n for n in counts if set(subject.columns.numbers(n)) - {None, 1}]
    if table.heading(layout.amount) in terms.PRICE and term.times is None and counts:
        count = table.names(counts[:1])
        times = Setting(term.role, term.setting.value, asset=term.setting.asset, times=table.as_argument(counts[0]))
        choices = [choice(f"Of one: multiply it by {count}", times, *_aside(subject, counts[1:]))]
        choices.append(choice("Of the whole row", *_aside(subject, counts)))
        yield question(f"Is {name} the price of one piece?", choices, table.name(layout.amount))


def _sums_balance(subject: Subject) -> bool:
    balance = subject.columns.balance
    return bool(balance and balance.is_evident and balance.column == subject.layout.amount)


def _wanted(subject: Subject) -> set[int]:
    rows = subject.rows
    return set(range(len(rows.rows))) - subject.selection.dropped(rows) - subject.layout.rules.skipped(rows)


def _ask(subject: Subject, column: int, choices: list[FileChoice]) -> FileQuestion:
    return question(f"What is {subject.table.shown([column])}?", choices, subject.table.name(column))


def _aside(subject: Subject, columns: list[int]) -> list[Setting]:
    return [subject.setting("ignore", n) for n in columns]


def _nothing(subject: Subject, column: int) -> FileChoice:
    return choice(
        "Nothing that moved: it only describes the row, or is already in the amount", subject.setting("ignore", column)
    )


def _sources(subject: Subject, column: int) -> list[AssetSource]:
    """Return what may name the asset of the other side of an exchange."""
    columns, own = subject.columns, subject.layout.terms[0].source
    if (source := own_asset(columns, column)) is not None:
        return [source]
    if columns.pairs:
        return [AssetSource(column=columns.pairs[0], side=1 - (columns.size_side if own.side is None else own.side))]
    found = [each for each in asset_options(columns, column) if each not in (own, NO_COLUMN)]
    found = found or [AssetSource(column=n) for n in columns.assets if n != own.column][:3]
    return found or [AssetSource(label=code) for code in dict.fromkeys([columns.base or subject.quote, "USD"])]


def _as_other_side(subject: Subject, counter: Setting, column: int) -> list[FileChoice]:
    columns, choices = subject.columns, []
    has_minus = any(number and number < 0 for number in columns.numbers(column)) and not counter.times
    is_amount = subject.layout.terms[0].role == "amount"
    may_be_out = is_amount and _lacks_directions(subject)
    for source in _sources(subject, column):
        unit = asset_name(subject.table, source, column)
        if has_minus:
            also = at(columns, subject.setting("also", column), source)
            choices.append(choice(f"It moved too{unit}, with its own sign", also))
        if is_amount:
            meaning = f"The other side of an exchange{unit}: it goes out when the amount comes in"
            choices.append(choice(meaning, at(columns, counter, source)))
        if may_be_out:
            meaning = f"What was got for the amount{unit}: it came in, and the amount went out"
            choices.append(choice(meaning, at(columns, counter, source), Setting("sign", REVERSED)))
    return [*choices, _nothing(subject, column)]


def _lacks_directions(subject: Subject) -> bool:
    """Tell whether nothing gives the amounts signs, and no other question will."""
    has_signs = subject.layout.reading.get("sign") or any(map(subject.has_minus, subject.counted))
    return not (has_signs or subject.layout.rules.has_directions or any(direction_questions(subject)))


def _ask_for_other_side(subject: Subject, candidates: list[int]) -> FileQuestion:
    """Ask which of several columns is the other side, since most are the same sum before and after its fee."""
    table, choices = subject.table, []
    for n in candidates:
        rest = choice("", *_aside(subject, [other for other in candidates if other != n]))
        for each in _as_other_side(subject, subject.setting("counter", n), n)[:-1]:
            choices.append(choice(f"{table.shown([n])}. {each['meaning']}", **with_choices({}, [each, rest])))
    choices.append(choice("None: they only describe the row", *_aside(subject, candidates)))
    return question(f"Did any of {table.names(candidates)} move too?", choices, table.name(candidates[0]))


def _price_alone(subject: Subject) -> Iterator[FileQuestion]:
    """Ask whether trades that have a price and no total were paid for."""
    columns, layout = subject.columns, subject.layout
    prices = [n for n in columns.headed(terms.PRICE, columns.numeric) if n not in layout.used | layout.ignored]
    is_trade = columns.pairs or (columns.trade_sides is not None and columns.holdings)
    is_one_sided = [term.role for term in layout.principals] == ["amount"] and not layout.ignores_other_sums
    has_total = (
        any(layout.amount in each[::2] for each in columns.products)
        or layout.terms[0].source.side == 1 - columns.size_side
    )
    is_counted = is_size(columns, layout.amount) or layout.asset in (*columns.pairs, *columns.holdings)
    if prices and is_trade and is_one_sided and is_counted and not has_total and layout.balance is None:
        counter = Setting("counter", layout.terms[0].setting.value, times=subject.table.as_argument(prices[0]))
        text = f"What is {subject.table.names([layout.amount])} times {subject.table.shown(prices[:1])}?"
        yield question(text, _as_other_side(subject, counter, prices[0]), subject.table.name(prices[0]))


def _as_fee(subject: Subject, column: int, other_sides: list[int]) -> list[FileChoice]:
    columns, table = subject.columns, subject.table
    own = own_asset(columns, column)
    sources = [own] if own is not None else _trade_assets(subject, other_sides) or [NO_COLUMN]
    # A header may name a coin that the catalog does not know.
    if own is None and len(sources) > 1 and not table.heading(column).isupper():
        sources[:0] = (AssetSource(label=word) for word in _TICKER.findall(table.heading(column)))
    beside = [
        choice(
            f"A fee{asset_name(table, each, column)} that is charged besides the amount",
            at(columns, subject.setting("fee", column), each),
        )
        for each in sources
    ]
    if len(sources) > 1:
        beside += _fee_in_asset_received(subject, column)
    when_out = at(columns, subject.setting("fee_if_out", column), sources[0])
    if len(sources) == 1 and not other_sides and not columns.pairs:
        beside.append(
            choice("A fee besides the amount, but only where money goes out: otherwise the sender paid", when_out)
        )
    if column in columns.fees:
        inside = at(columns, subject.setting("fee_inside", column), sources[0])
        return [*beside, choice("A fee that is already in the amount, or has a row of its own", inside)]
    also = at(columns, subject.setting("also", column), sources[0])
    return [_nothing(subject, column), *beside, choice("More money that moved, with its own sign", also)]


def _trade_assets(subject: Subject, other_sides: list[int]) -> list[AssetSource]:
    """Return the places that name the assets of an exchange, that of the price first, if rows have two."""
    sources = [term.source for term in subject.layout.principals if not term.setting.after]
    sources += [_sources(subject, n)[0] for n in other_sides]
    if pairs := [each.column for each in sources if each.side is not None]:
        sources = [AssetSource(column=pairs[0], side=side) for side in (0, 1)]
    found = [each for each in dict.fromkeys(reversed(sources)) if each != NO_COLUMN]
    return found if len(set(sources)) > 1 else []


def _fee_in_asset_received(subject: Subject, column: int) -> list[FileChoice]:
    columns, sides = subject.columns, subject.columns.trade_sides
    if sides is None or not columns.pairs:
        return []
    buys = Condition.one_of(subject.table.as_argument(sides), (v for v in subject.values(sides) if v in terms.BUY))
    tests = (buys, Condition(buys.column, buys.values, is_equal=False))
    fees = (Setting("fee", subject.table.as_argument(column), (test,)) for test in tests)
    settings = [at(columns, fee, AssetSource(column=columns.pairs[0], side=side)) for side, fee in enumerate(fees)]
    return [choice("A fee in the asset that is received, charged besides the amount", *settings)]


def _fees_of_trades(subject: Subject) -> Iterator[FileQuestion]:
    """Ask for the asset of a fee that the reading names, where a row has two and the fee could be in either."""
    for term in subject.layout.terms:
        is_open = term.is_fee and not term.setting.asset and own_asset(subject.columns, term.column) is None
        sources = _trade_assets(subject, []) if is_open and any(subject.columns.numbers(term.column)) else []
        # A fee inside the amount does not change the total, so with one possible asset there is nothing to ask.
        if len(sources) > 1 or (sources and term.role != "fee_inside"):
            choices = [
                choice(
                    f"It is{asset_name(subject.table, each, term.column)}",
                    at(subject.columns, term.setting, each),
                )
                for each in sources
            ]
            yield question(
                f"What is the fee {subject.table.shown([term.column])} in?", choices, subject.table.name(term.column)
            )


def _fees_unlike_the_export(subject: Subject) -> Iterator[FileQuestion]:
    """Ask where the catalogue charges a fee besides the amount, but this file's figures show it to be inside.

    Other makers' files have a known export's headers too, among more of their own.
    """
    columns, layout = subject.columns, subject.layout
    stated = {each.value for each in subject.stated.of("fee")}
    for term in (each for each in layout.terms if each.role == "fee" and each.setting in subject.known):
        if term.setting.value in stated or term.rows or not any(columns.numbers(term.column)):
            continue
        received = [each.column for each in layout.principals if each.role == "credit"]
        others = (n for n in columns.sums if n not in layout.used)
        rows = (columns.rows_with(credit, term.column, gross) for gross in others for credit in received)
        is_net = any(net + abs(fee) == gross for each in rows for net, fee, gross in each)
        if is_net or fee_by_balance(columns, layout.amounts, term.column) == "fee_inside":
            choices = [
                choice("A fee that is already in the amount", replace(term.setting, role="fee_inside")),
                choice("A fee that is charged besides the amount", term.setting),
            ]
            yield _ask(subject, term.column, choices)


def _as_more_amounts(subject: Subject, column: int) -> list[FileChoice]:
    columns = subject.columns
    is_count = subject.table.heading(column) in terms.QUANTITY and columns.holdings
    source = own_asset(columns, column) or (AssetSource(column=columns.holdings[0]) if is_count else NO_COLUMN)
    also, debit = (at(columns, subject.setting(role, column), source) for role in ("also", "debit"))
    # A `debit` alone would be taken for the whole amount.
    others = (term.setting for term in subject.layout.principals)
    return [
        choice("More money that moved, with its own sign", also),
        choice("More money that went out", *others, debit),
        _nothing(subject, column),
    ]
