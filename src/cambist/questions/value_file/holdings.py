"""What `balances` and a statement under `us-fbar` share: a file's accounts as assets, and their value on a day."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from cambist.calc.rounding import EXACT
from cambist.model.arguments import argument
from cambist.model.assets import Asset
from cambist.model.errors import BadFile, CambistError, InvalidArgument
from cambist.model.formatting import digit_count, first_named, one_line
from cambist.model.legs import Notice
from cambist.model.spans import Span
from cambist.parse.assets import Resolved
from cambist.parse.dates import WrittenDate
from cambist.routing.redenomination import change_between
from cambist.tabular.accounts import Account, Accounts
from cambist.tabular.entry import DatedAsset, is_asset_name
from cambist.tabular.vocabulary import Headers
from cambist.valuation.appraisal import Appraiser
from cambist.valuation.balances import Amounts, DailyMovements, Held, Unknown, ValueOf
from cambist.valuation.files import FileRun
from cambist.valuation.files.row_rates import meanings_of

_BALANCE = Headers("balance|closing balance|ending balance|Saldo|Kontostand|余额|餘額|账户余额|期末余额")


@dataclass
class Holdings:
    """A file's accounts, with the asset that each row's label means."""

    run: FileRun
    accounts: Accounts
    assets: Mapping[DatedAsset, Held]
    days: Span
    """The days that are asked about. Earlier rows count toward them."""

    @classmethod
    async def of(cls, run: FileRun, accounts: Accounts, days: Span) -> "Holdings":
        """Identify the assets of the rows up to the last of `days`."""
        dated = {
            own.dated_asset: day or days.last
            for account in accounts
            for day, own in account.days.items()
            # A later row can still show what an account held all along.
            if account.opening or not day or day <= days.last
        }
        meanings = await meanings_of(dated, run.request.labels)
        assets = {each: _held(each, meaning, run.request.labels.base) for each, meaning in meanings.items()}
        if change := change_between(run.quote, days):
            raise InvalidArgument(
                f"{change.units:,} old {run.quote.code} became one on {change.day}, so values from both sides of that "
                f"day cannot be compared. Keep {argument('period')} to one side, or pass another {argument('quote')}."
            )
        return cls(run, accounts, assets, days)

    def movements(self, accounts: Iterable[Account]) -> DailyMovements:
        """Return the openings and the movements of some accounts together."""
        movements = DailyMovements()
        for account in accounts:
            days = sorted(account.days.items(), key=lambda item: item[0] or date.min)
            if account.opening is not None and (first := self.assets.get(days[0][1].dated_asset)):
                movements.add(None, first, account.opening)
            for day, own in days:
                if (day := day or self.days.last) <= self.days.last:
                    movements.add(day, self.assets[own.dated_asset], own.net)
        return movements

    async def values(self, held: Mapping[date, Amounts], appraiser: Appraiser | None = None) -> ValueOf:
        """Fetch the rates of what is held. An asset's days are one batch, so its source is asked by range."""
        wanted = {
            (asset, day): DatedAsset(asset.code, "", WrittenDate(day))
            for day, amounts in held.items()
            for asset in amounts
            if isinstance(asset, Asset)
        }
        rates = await self.run.plan_rates(wanted.values(), appraiser=appraiser)
        rates.meanings = {each: Resolved(asset) for (asset, _), each in wanted.items()}
        rates.amount_digits = max((digit_count(n) for amounts in held.values() for n in amounts.values()), default=1)
        if (of_rows := self.run.rates[0]).appraiser is rates.appraiser:
            rates.shared = of_rows.shared = {}  # The rows' days are mostly among these.
        await self.run.fetch_rates(rates)
        # Every series has weekends, on which a currency keeps Friday's rate.
        rates.notices = [notice for notice in rates.notices if notice.code != "closed_day"]
        rounding = rates.rounding

        def value_of(asset: Held, day: date, amount: Decimal) -> Decimal | CambistError:
            if isinstance(asset, Unknown):
                return asset.problem
            rate = rates.rates.get(wanted[asset, day])
            return rounding.rounded(EXACT.multiply(amount, rate.factor)) if rate else rates.problems[wanted[asset, day]]

        return value_of

    @property
    def unread_rows(self) -> list[int]:
        """The numbers of the rows that could not be read, and may have moved something by the last day."""
        return [number for number, day in self.accounts.unread if not day or day <= self.days.last]

    @property
    def is_whole(self) -> bool:
        """Whether every row is counted, and no running balance shows that others are missing."""
        return not self.unread_rows and self.run.reader.how_read().reconciles is not False

    def notices(self) -> Iterator[Notice]:
        """Yield warnings of the assets that start from zero for want of a balance, and of rows that are not counted."""
        unopened = (own for account in self.accounts if account.opening is None for own in account.days.values())
        if codes := sorted({asset.code for own in unopened if (asset := self.assets.get(own.dated_asset))}):
            yield Notice(
                "opening_zero",
                f"The opening balance of {first_named(codes)} is taken as zero, as the file does not show it. "
                "If anything was held before the first row, add a row for it.",
            )
        if rows := self.unread_rows:
            message = f"The balances lack what these rows moved, as they cannot be read: {first_named(rows)}."
            yield Notice("balance_incomplete", f"{message} Correct them.")


def refuse_repeated_balances(run: FileRun) -> None:
    """Refuse amounts that are one account's balance on several days, which would be added up as if they had moved."""
    table, layout = run.reader.table, run.reader.layout
    if layout.date is None or table.heading(layout.amount) not in _BALANCE or run.reader.selection.columns:
        return
    labels = (table.cells(n) for n in range(table.width) if n not in (layout.date, layout.amount))
    rows = {row for row in zip(table.cells(layout.date), *labels, strict=True) if row[0].strip()}
    if len({row[1:] for row in rows}) < len(rows):
        raise BadFile(
            f"{table.names([layout.amount])} has one account's balance on several days, and those cannot be added up. "
            "Pass its movements, or keep only its highest balance. If they are several accounts, name each in a column."
        )


def _held(dated_asset: DatedAsset, meaning: Resolved | CambistError, base: str) -> Held:
    if isinstance(meaning, Resolved):
        return meaning.asset
    label = dated_asset.unit or dated_asset.asset or base
    return Unknown(one_line(label, 40) if is_asset_name(label) else "(others)", meaning)
