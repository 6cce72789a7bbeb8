"""The answers that are lists: assets, top coins, sources, health checks."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from cambist.model.answers import Answer
from cambist.model.formatting import format_decimal, format_time
from cambist.model.legs import Leg


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One asset that a name may mean."""

    use: str
    """The exact string to pass for this asset."""
    code: str
    name: str
    kind: str
    rank: int | None = None

    def __str__(self) -> str:
        rank = f", rank {self.rank}" if self.rank else ""
        return f"{self.use} ({self.name}, {self.code}{rank})"


@dataclass(frozen=True, kw_only=True)
class Matches(Answer):
    """The answer of `find_asset`: the assets that a name may mean."""

    query: str
    candidates: tuple[Candidate, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.candidates))

    def _facts(self) -> list[str]:
        return ["Pass the first word of a line as symbol, base or quote."]


@dataclass(frozen=True, kw_only=True)
class RankedCoin:
    """One coin in a ranking, with its price and market figures."""

    rank: int
    code: str
    name: str
    id: str
    price: Decimal
    change_24h_pct: Decimal | None = None
    volume_24h: Decimal | None = None
    market_cap: Decimal | None = None
    as_of: date


@dataclass(frozen=True, kw_only=True)
class Ranking(Answer):
    """The answer of `top_coins`: the largest coins by market value, or those of them that moved most."""

    quote: str
    order: str = "market_cap"
    among_top: int | None = None
    """Gainers and losers are chosen among so many of the largest coins."""
    change_unit: str = "USD"
    """Each change is that of the coin's price in this, whatever `quote` is."""
    source: str
    stale: bool
    total_market_cap: Decimal | None = None
    """The value of all coins together, in `quote`."""
    bitcoin_share_pct: Decimal | None = None
    coins: tuple[RankedCoin, ...]
    legs: tuple[Leg, ...]
    """From USD, in which the source ranks, to `quote`."""

    def __str__(self) -> str:
        heading = f"The {self.order} of 24 hours among the top {self.among_top}, each with its rank by market value:\n"
        return (heading if self.among_top else "") + "\n".join(
            f"{coin.rank}. {coin.code} ({coin.name}) {format_decimal(coin.price)} {self.quote}"
            + ("" if coin.change_24h_pct is None else f", {coin.change_24h_pct:+f}% in 24 h")
            + ("" if coin.market_cap is None else f", market value {format_decimal(coin.market_cap)}")
            for coin in self.coins
        )

    def _facts(self) -> list[str]:
        ranking = f"{self.source} live, {format_time(min(coin.as_of for coin in self.coins))}"
        changes = [f"The changes are against {self.change_unit}."] if self.quote != self.change_unit else []
        facts = [f"Sources: {'; '.join([ranking, *map(str, self.legs)])}.", *changes]
        if self.total_market_cap is not None:
            whole = f"{format_decimal(self.total_market_cap)} {self.quote}"
            facts.insert(0, f"The whole market is worth {whole}, of which bitcoin is {self.bitcoin_share_pct}%.")
        return facts


@dataclass(frozen=True, kw_only=True)
class SourceStatus:
    """One source's coverage, key, health and terms."""

    name: str
    title: str
    coverage: str
    use: str
    """`default`, `when_named` or `off`."""
    key: str
    """`not_needed`, `optional`, `set` or `missing`."""
    key_variable: str | None = None
    health: str
    """`untried`, `ok`, `failing`, `resting` or `broken`."""
    problem: str | None = None
    credit: str
    terms: str

    def __str__(self) -> str:
        key = f", {self.key_variable} {self.key}" if self.key_variable else ""
        problem = f" It {self.problem}." if self.problem else ""
        return f"{self.name} ({self.use.replace('_', ' ')}{key}, {self.health}): {self.coverage}{problem}"


@dataclass(frozen=True, kw_only=True)
class RuleSummary:
    """One value of the argument `rule`."""

    name: str
    title: str
    currency: str
    """It must be on one side of the pair."""
    rate: str
    source: str
    legal_source: str

    def __str__(self) -> str:
        return f"{self.name}: {self.title}, in {self.currency}. It is {self.rate}. {self.legal_source}."


@dataclass(frozen=True, kw_only=True)
class SourceList(Answer):
    """The answer of `list_sources`: the status of every source."""

    offline: bool
    sources: tuple[SourceStatus, ...]
    rules: tuple[RuleSummary, ...] = ()

    def __str__(self) -> str:
        rules = ["", "Prescribed rates, to pass as rule:", *self.rules] if self.rules else []
        return "\n".join(map(str, [*self.sources, *rules]))

    def _facts(self) -> list[str]:
        offline = ["CAMBIST_OFFLINE is set: only stored figures are used."] if self.offline else []
        return offline + [f"{source.name}: {source.credit} {source.terms}".strip() for source in self.sources]


@dataclass(frozen=True, kw_only=True)
class Check:
    """The outcome of one health check, and how to fix a failure."""

    name: str
    kind: str = "source"
    """`local` or `source`."""
    status: str
    """`ok`, `failed` or `skipped`."""
    detail: str
    fix: str | None = None
    public_detail: str | None = None
    """Stands for `detail` in JSON, where that names a folder, a host or a user."""


@dataclass(frozen=True, kw_only=True)
class Checkup(Answer):
    """The answer of `cambist doctor`: the outcome of every health check."""

    checks: tuple[Check, ...]
    version: str | None = None
    python: str | None = None
    system: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The report as JSON values. It has no key, folder, address or user name, so it can be made public."""
        report = super().to_dict()
        for check in report["checks"]:
            check["detail"] = check.pop("public_detail", check["detail"])
        return report

    def __str__(self) -> str:
        width = max(len(check.name) for check in self.checks)
        return "\n".join(
            f"{check.status:7} {check.name:{width}}  {check.detail}"
            + (f"\n{'':{width + 10}}Fix: {check.fix}" if check.fix else "")
            for check in self.checks
        )
