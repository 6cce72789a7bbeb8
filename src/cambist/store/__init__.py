"""What was published and fetched, what processes must agree on, and users' own rate tables."""

from copy import copy

from cambist.model.errors import InvalidArgument
from cambist.settings import Settings
from cambist.store.database import Database
from cambist.store.key_values import KeyValues
from cambist.store.memory_fallback import MemoryFallback
from cambist.store.observations import Observations
from cambist.store.schema import CACHE, TABLES
from cambist.store.source_state import SourceState
from cambist.store.sqlite import FileDatabase, MemoryDatabase
from cambist.store.tables import Tables


class Store:
    """The parts of the store, over SQLite or PostgreSQL. Nothing is opened before it is used."""

    def __init__(self, settings: Settings) -> None:
        cache, self.tables_database = _databases(settings)
        self.tables = Tables(self.tables_database)
        self._use(cache)

    def scratch(self) -> "Store":
        """A store with the same tables and an empty cache in memory. Close only its `database`."""
        scratch = copy(self)
        scratch._use(MemoryDatabase(CACHE, None))
        return scratch

    def _use(self, cache: Database) -> None:
        self.database = MemoryFallback(cache)
        self.observations = Observations(self.database)
        self.key_values = KeyValues(self.database)
        self.source_state = SourceState(self.database)

    async def aclose(self) -> None:
        """Close both databases."""
        await self.database.aclose()
        await self.tables_database.aclose()


def _databases(settings: Settings) -> tuple[Database, Database]:
    """The cache, and the users' tables."""
    if not (url := settings.database_url):
        folder = settings.data_dir
        return FileDatabase(folder / "cambist.db", CACHE), FileDatabase(folder / "tables.db", TABLES, durable=True)
    try:
        from cambist.store.postgres import PostgresDatabase
    except ImportError:
        raise InvalidArgument(
            "CAMBIST_DATABASE_URL is set, but the driver is missing. Install cambist[postgres], or unset it."
        ) from None
    return PostgresDatabase(url, CACHE), PostgresDatabase(url, TABLES, durable=True)
