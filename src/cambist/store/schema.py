"""The store's formats. Each migration takes one a version further; a released migration is never edited.

Rates are text, as published: a numeric column would lose digits. Times are epoch seconds, or milliseconds
where the name says so.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    """The tables of one database, and the migrations that lead to them."""

    version_table: str
    migrations: tuple[tuple[str, ...], ...]
    tables: tuple[str, ...]
    """Those that the last migration leaves."""

    @property
    def version(self) -> int:
        """The number of the newest format."""
        return len(self.migrations)


_NOW_FIXED = (
    "('XOF','XAF','XPF','KMF','CVE','BAM','AED','SAR','QAR','BHD','OMR','JOD','XCD','BND','BYR','MRO','SLL','ZMK')"
)
_BLEND_NOW_FIXED = (
    f"source = 'frankfurter' AND (substr(pair, 1, 3) IN {_NOW_FIXED} OR substr(pair, 5, 3) IN {_NOW_FIXED})"
)

_CACHE = (
    (
        """CREATE TABLE observations (
            source TEXT NOT NULL, pair TEXT NOT NULL, step INTEGER NOT NULL, slot BIGINT NOT NULL,
            rate TEXT NOT NULL, inverted INTEGER NOT NULL, units INTEGER NOT NULL, observed_at BIGINT NOT NULL,
            fetched_at BIGINT NOT NULL, expires_at BIGINT,
            PRIMARY KEY (source, pair, step, slot))""",
        "CREATE INDEX observations_expiry ON observations (expires_at) WHERE expires_at IS NOT NULL",
        """CREATE TABLE corrections (
            source TEXT NOT NULL, pair TEXT NOT NULL, step INTEGER NOT NULL, slot BIGINT NOT NULL,
            old_rate TEXT NOT NULL, replaced_at BIGINT NOT NULL)""",
        "CREATE INDEX corrections_slot ON corrections (source, pair, step, slot)",
        """CREATE TABLE coverage (
            source TEXT NOT NULL, pair TEXT NOT NULL, step INTEGER NOT NULL,
            first_slot BIGINT NOT NULL, last_slot BIGINT NOT NULL, expires_at BIGINT)""",
        "CREATE INDEX coverage_series ON coverage (source, pair, step, last_slot)",
        "CREATE TABLE memos (name TEXT PRIMARY KEY, content TEXT NOT NULL, expires_at BIGINT)",
        "CREATE INDEX memos_expiry ON memos (expires_at) WHERE expires_at IS NOT NULL",
        """CREATE TABLE health (
            account TEXT PRIMARY KEY, failures INTEGER NOT NULL, problem TEXT,
            rest_until_ms BIGINT NOT NULL, throttled INTEGER NOT NULL)""",
        "CREATE TABLE requests (account TEXT NOT NULL, at_ms BIGINT NOT NULL)",
        "CREATE INDEX requests_time ON requests (account, at_ms)",
        "CREATE TABLE leases (name TEXT PRIMARY KEY, holder TEXT NOT NULL, until_ms BIGINT NOT NULL)",
    ),
    (
        """CREATE TABLE doubts (
            source TEXT NOT NULL, pair TEXT NOT NULL, step INTEGER NOT NULL,
            first_slot BIGINT NOT NULL, last_slot BIGINT NOT NULL,
            kind TEXT NOT NULL, seen_at BIGINT NOT NULL, asked_at BIGINT NOT NULL,
            PRIMARY KEY (source, pair, step, first_slot))""",
        "ALTER TABLE health ADD COLUMN noted_at_ms BIGINT NOT NULL DEFAULT 0",
        # These cool-downs do not say by what clock they were set, and one may be a year long.
        "UPDATE health SET rest_until_ms = 0 WHERE throttled = 0",
        # Pegs and changeovers now answer for these pairs, but a figure that was given must not move. The copy tells
        # those figures from the ones that are fetched later for a question that names the blend.
        f"""INSERT INTO observations SELECT 'frankfurter before pegs', pair, step, slot, rate, inverted, units,
            observed_at, fetched_at, expires_at FROM observations WHERE {_BLEND_NOW_FIXED}""",
        f"""INSERT INTO coverage SELECT 'frankfurter before pegs', pair, step, first_slot, last_slot, expires_at
            FROM coverage WHERE {_BLEND_NOW_FIXED}""",
    ),
)

_TABLES = (
    (
        "CREATE TABLE rate_tables (name TEXT PRIMARY KEY, max_age INTEGER NOT NULL, added_at BIGINT NOT NULL)",
        """CREATE TABLE table_rates (
            name TEXT NOT NULL, base TEXT NOT NULL, quote TEXT NOT NULL, day TEXT NOT NULL, rate TEXT NOT NULL,
            PRIMARY KEY (name, base, quote, day))""",
    ),
    (
        # Every question needs a table's pairs, and should not read all its rates for them.
        """CREATE TABLE table_pairs (
            name TEXT NOT NULL, base TEXT NOT NULL, quote TEXT NOT NULL, PRIMARY KEY (name, base, quote))""",
        "INSERT INTO table_pairs SELECT DISTINCT name, base, quote FROM table_rates",
        # A row's own last day. Rows from before have none, so their table's age limit ends them as it did.
        "ALTER TABLE table_rates ADD COLUMN valid_to TEXT",
    ),
)

CACHE = Format(
    "schema_version",
    _CACHE,
    ("observations", "corrections", "coverage", "doubts", "memos", "health", "requests", "leases"),
)
"""What can be fetched again."""
TABLES = Format("tables_version", _TABLES, ("rate_tables", "table_rates", "table_pairs"))
"""Users' own rates. They have a file of their own, so that deleting the cache cannot lose them."""
