"""Decides which asset each label in a file or a portfolio means. The labels are judged together."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from cambist.catalog import coins, names
from cambist.catalog.currencies import CURRENT
from cambist.model.arguments import argument
from cambist.model.assets import Asset
from cambist.model.errors import AmbiguousAsset, CambistError, InvalidArgument, TooLarge, quoted
from cambist.model.legs import Notice
from cambist.parse.assets import Resolved
from cambist.parse.labels import bare_name, is_currency, staked_coin
from cambist.questions.common.identify import identify
from cambist.questions.common.services import Services

MOST_LABELS = 1000

_ERAS = (coins.NEW_LUNA_DAY.replace(day=1), coins.NEW_LUNA_DAY)


class Label(NamedTuple):
    """How a row or a holding names its asset."""

    text: str
    era: date
    """The row's day, as `era_of` gives it."""
    unit: str = ""
    """What is written beside the amount, which comes before `text`."""


def era_of(day: date) -> date:
    """Return one fixed date for all the days on which tickers meant the same. LUNA changed on 2022-05-28."""
    return _ERAS[day >= _ERAS[1]]


class Labels:
    """Resolves the labels of one question, with its `assets` and `base`, looking each up only once."""

    def __init__(
        self, services: Services, source: str | None, assets: str | None, base: str | None = None, *, is_past: bool
    ) -> None:
        self._services, self._source, self._is_past = services, source, is_past
        self._base, self._takes_base = (base or "").strip(), base is not None
        self._meanings = _parse_meanings(assets or "")
        self._known: dict[tuple[str, date], Resolved | CambistError] = {}

    async def check(self) -> None:
        """Raise an error if `base` or `assets` names no asset. A cell that names none is only an unpriced row."""
        for text in filter(None, (self._base, *self._meanings.values())):
            if isinstance(found := await self._identify(text, _ERAS[1]), CambistError):
                raise found

    def is_currency(self, text: str) -> bool:
        """Tell whether the catalog alone shows that a label means no coin."""
        text = text.strip() or self._base
        return is_currency(self._meanings.get(names.fold(text), text))

    async def resolve(self, labels: Iterable[Label]) -> dict[Label, Resolved | CambistError]:
        """Return each label's asset, or why it has none. Beside coins, a code such as MNT is ambiguous."""
        wanted = list(dict.fromkeys(labels))
        if len({(label.text, label.unit) for label in wanted}) > MOST_LABELS:
            column = argument("asset_column")
            raise TooLarge(f"There are over {MOST_LABELS:,} different assets. Check {column}, or split the file.")
        found = {label: await self._of_row(label) for label in wanted}
        if any(isinstance(each, Resolved) and each.asset.is_coin for each in found.values()):
            for label in wanted:
                if (code := (label.unit or label.text).upper()) in CURRENT and self._is_shared(code):
                    coin = coins.BY_CODE[code]
                    found[label] = AmbiguousAsset(
                        f"{code} can be {coin.name} or the currency {CURRENT[code].name}. "
                        f"Pass {_assets(code, coin.id)} or {_assets(code, f'currency:{code}')}."
                    )
        return found

    def _is_shared(self, code: str) -> bool:
        return code in coins.BY_CODE and names.fold(code) not in self._meanings

    async def _of_row(self, label: Label) -> Resolved | CambistError:
        text, era, unit = label
        if not (unit or text or self._base):
            return InvalidArgument(f"The row names no asset. Fill it in, or pass {argument('base')}.")
        if not (unit and text):
            return await self._named(unit or text or self._base, era)
        column = await self._named(text, era)
        if isinstance(column, Resolved) and self.may_mean(unit, column.asset):
            return column
        inside = await self._named(unit, era)
        if isinstance(column, Resolved) and isinstance(inside, Resolved) and inside.asset != column.asset:
            return AmbiguousAsset(
                f"The amount is in {inside.asset.code}, but the row's asset is {column.asset.code}. "
                f"Pass another {argument('amount_column')} or {argument('asset_column')}."
            )
        return inside

    async def _named(self, text: str, era: date) -> Resolved | CambistError:
        if meaning := self._meanings.get(names.fold(text)):
            return await self._identify(meaning, era)
        if staked := staked_coin(text):
            found = await self._identify(staked, era)
            if isinstance(found, Resolved):
                notice = Notice("staked", f"{text} is taken as staked {found.asset.code}, and priced as that.")
                return Resolved(found.asset, (*found.notices, notice))
        found = await self._identify(bare_name(text), era)
        if isinstance(found, AmbiguousAsset) and len(candidates := names.named(text)) > 1:
            base = await self._identify(self._base, era) if self._base else None
            if isinstance(base, Resolved) and self.may_mean(text, base.asset):
                return base
            codes = ", ".join(asset.code for asset in candidates)
            how = _assets(text, candidates[0].code)
            if self._takes_base:
                how += f", or one of them as {argument('base')}"
            return AmbiguousAsset(f"{quoted(text)} can be {codes}. Pass {how}.")
        return found

    def may_mean(self, symbol: str, asset: Asset) -> bool:
        """Tell whether a symbol can stand for an asset. `$` fits any dollar, and 元 any money."""
        name = names.fold(symbol)
        fits = not asset.is_coin and (name == "元" or (name == "$" and bool(re.search("Dollar|Peso", asset.name))))
        return name not in self._meanings and (fits or asset in names.named(symbol))

    async def _identify(self, text: str, era: date) -> Resolved | CambistError:
        if (text, era) not in self._known:
            try:
                found = await identify(
                    self._services, text, "asset", era, self._source, self._services.deadline(2), is_past=self._is_past
                )
                self._known[text, era] = found
            except CambistError as error:
                self._known[text, era] = error
        return self._known[text, era]


def _assets(label: str, meaning: str) -> str:
    return argument("assets", f'"{label}={meaning}"')


def _parse_meanings(text: str) -> dict[str, str]:
    meanings = {}
    for entry in filter(str.strip, re.split(r"[;,，；、\n]", text)):
        label, _, meaning = (part.strip() for part in entry.partition("="))
        if not (label and meaning):
            raise InvalidArgument(f'assets has {quoted(entry.strip())}. Write it like "MNT=coin:mantle; $=USD".')
        meanings[names.fold(label)] = meaning
    if len(meanings) > MOST_LABELS:
        raise TooLarge(f"assets has over {MOST_LABELS:,} entries. Pass only the labels that need settling.")
    return meanings
