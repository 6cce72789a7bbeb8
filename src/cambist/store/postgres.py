"""PostgreSQL, which replicas share."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from cambist.model.errors import InvalidArgument
from cambist.store.database import Connection, Database, NewerStore, StoreUnavailable, format_of, migrate
from cambist.store.postgres_connection import STATEMENT_TIMEOUT, PostgresConnection, reading, writing
from cambist.store.schema import Format

T = TypeVar("T")

_MIGRATION_TIMEOUT = 60


class PostgresDatabase(Database):
    """A pool of threads, each with a connection that it opens on first use.

    `psycopg_pool` would turn a refused connection into a long wait and lose the reason.
    """

    def __init__(self, url: str, layout: Format, *, durable: bool = False) -> None:
        try:
            self._parameters = conninfo_to_dict(url)
        except (psycopg.Error, ValueError):  # the message would quote the password
            raise InvalidArgument(
                "CAMBIST_DATABASE_URL has a part that PostgreSQL does not know. Check its options, and write % as %25."
            ) from None
        host, port, name = (self._parameters.get(part) for part in ("host", "port", "dbname"))
        place = f"postgresql://{host or ''}{f':{port}' if port else ''}/{name or ''}"
        super().__init__(place, layout)
        self._readers = 1 if durable else 3
        self._writing = writing(layout.version_table, durable=durable)
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._connections: dict[int, PostgresConnection] = {}
        self._fault = ("", "", False)
        self._failed_at = -float("inf")

    async def read(self, work: Callable[[Connection], T]) -> T:
        return await self._submit(work, reading())

    async def write(self, work: Callable[[Connection], T]) -> T:
        return await self._submit(work, self._writing)

    async def aclose(self) -> None:
        while self._threads:
            await self._watch(asyncio.create_task(asyncio.to_thread(self._threads.popitem()[1].shutdown)))
        while self._connections:
            self._connections.popitem()[1].close()

    async def _submit(self, work: Callable[[Connection], T], begin: str) -> T:
        if begin not in self._threads:
            # Writers take turns anyway. One thread keeps them in order, and out of the readers' way.
            size = 1 if begin == self._writing else self._readers
            self._threads[begin] = ThreadPoolExecutor(size, thread_name_prefix="cambist-store")
        job = self._threads[begin].submit(self._transact, work, begin, time.monotonic())
        return await self._watch(asyncio.wrap_future(job))

    async def _watch(self, job: "asyncio.Future[T]") -> T:
        try:
            while not job.done():
                await asyncio.wait([job], timeout=0.25)
                for connection in list(self._connections.values()):
                    connection.cut_if_overdue()
        except asyncio.CancelledError:
            if not job.cancel() and not job.cancelled():
                job.exception()  # or asyncio logs it as overlooked
            raise
        return job.result()

    def _transact(self, work: Callable[[Connection], T], begin: str, queued_at: float) -> T:
        if self._failed_at > queued_at:  # the whole queue would wait out the same fault, one after another
            raise StoreUnavailable(*self._fault)
        try:
            return self._begun(begin).finish(work)
        except BaseException as error:
            if connection := self._connections.pop(threading.get_ident(), None):
                connection.close()
            if not isinstance(error, psycopg.Error | NewerStore):
                raise
            raise self._unavailable(error, was_cut=bool(connection and connection.was_cut)) from None

    def _begun(self, begin: str) -> PostgresConnection:
        """This thread's connection, in a transaction."""
        if connection := self._connections.get(threading.get_ident()):
            try:
                connection.execute(begin)
            except psycopg.Error as error:
                # A restart or an idle timeout breaks a connection unseen, and a new one will do.
                if connection.was_cut or isinstance(error, psycopg.errors.QueryCanceled):
                    raise
                connection.close()
            else:
                return connection
        connection = self._connections[threading.get_ident()] = PostgresConnection(self._parameters)
        connection.execute(reading())
        if connection.finish(partial(format_of, self.layout)) < self.layout.version:
            connection.timeout = _MIGRATION_TIMEOUT
            connection.execute(writing(self.layout.version_table, durable=True, timeout=connection.timeout))
            connection.finish(partial(migrate, self.layout))
            connection.timeout = STATEMENT_TIMEOUT
        connection.execute(begin)
        return connection

    def _unavailable(self, error: Exception, *, was_cut: bool) -> StoreUnavailable:
        # Later lines may quote a row.
        cause = "no reply in time" if was_cut else " ".join(str(error).partition("\n")[0].split())
        # Callers may be strangers, so hosts and user names stay with the operator.
        public = "in PostgreSQL cannot be used" + (f" ({error})" if isinstance(error, NewerStore) else "")
        self._fault = (public, f"{self.place} cannot be used ({cause})", isinstance(error, NewerStore))
        self._failed_at = time.monotonic()
        return StoreUnavailable(*self._fault)
