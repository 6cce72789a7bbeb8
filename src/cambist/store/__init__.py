"""What was published and fetched, what processes must agree on, and users' own rate tables."""

from copy import copy

from cambist.model.errors import InvalidArgument
from cambist.settings import Settings
from cambist.store.database import Database, MissingDatabase
from cambist.store.key_values import KeyValues
from cambist.store.memory_fallback import MemoryFallback
from cambist.store.observations import Observations
from cambist.store.pages import StoredPages
from cambist.store.schema import CACHE, TABLES
from cambist.store.source_state import SourceState
from cambist.store.sqlite import FileDatabase, MemoryDatabase
from cambist.store.tables import Tables

_MIB = 2**20


class Store:
    """The parts of the store, over SQLite or PostgreSQL. Nothing is opened before it is used."""

    def __init__(self, settings: Settings) -> None:
        cache, self.tables_database = _databases(settings)
        self.tables = Tables(self.tables_database)
        # These bypass `database`, whose stand-in is emptied after an outage and would take their links with it.
        self.pages = StoredPages(cache, bytes_each=96 * _MIB, bytes_in_all=384 * _MIB)
        self.pages_in_memory = StoredPages(MemoryDatabase(CACHE, None), bytes_each=48 * _MIB, bytes_in_all=96 * _MIB)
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
        """Close the databases."""
        await self.pages_in_memory.database.aclose()
        await self.database.aclose()
        await self.tables_database.aclose()


def _databases(settings: Settings) -> tuple[Database, Database]:
    """The cache, and the users' tables."""
    if not (url := settings.database_url):
        if (folder := settings.data_dir) is None:
            reason = "has no folder (there is no home folder, and CAMBIST_HOME names no other)"
            return MissingDatabase(reason, CACHE), MissingDatabase(reason, TABLES)
        return FileDatabase(folder / "cambist.db", CACHE), FileDatabase(folder / "tables.db", TABLES, durable=True)
    try:
        from cambist.store.postgres import PostgresDatabase
    except ImportError:
        raise InvalidArgument(
            "CAMBIST_DATABASE_URL is set, but the driver is missing. Install cambist[postgres], or unset it."
        ) from None
    return PostgresDatabase(url, CACHE), PostgresDatabase(url, TABLES, durable=True)
