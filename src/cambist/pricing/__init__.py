"""Store first, then fetch, then fail over. Timeouts, retries, quotas and freshness live here, once."""

from cambist.model.moments import Clock
from cambist.pricing.bookings import Bookings
from cambist.pricing.counters import Counters
from cambist.pricing.directories import Directories
from cambist.pricing.fixing_ranges import FixingRanges
from cambist.pricing.fixings import Fixings
from cambist.pricing.gateway import Gateway
from cambist.pricing.live import LiveQuotes
from cambist.pricing.own_tables import OwnTables
from cambist.pricing.price_ranges import PriceRanges
from cambist.pricing.prices import PastPrices
from cambist.pricing.race import Racer
from cambist.pricing.single_flight import SingleFlight
from cambist.settings import Settings
from cambist.store import Store


class Market:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.clock = clock
        self.timeout = settings.timeout
        self.store = Store(settings)
        self.counters = Counters()
        self.gateway = Gateway(settings, self.store, clock, self.counters)
        self._single_flight = SingleFlight(self.store)
        self.retry_if_store_switched = self._single_flight.retry_if_store_switched
        parts = (self.gateway, self._single_flight, self.store, clock)
        self.fixings = Fixings(*parts)
        self.live = LiveQuotes(*parts)
        self.prices = PastPrices(*parts)
        self.fixing_ranges = FixingRanges(self.fixings, clock)
        self.price_ranges = PriceRanges(self.prices, self.store, clock)
        self.tables = OwnTables(self.store)
        self.directories = Directories(*parts)
        self.bookings = Bookings(self.store, clock)
        self.racer = Racer(head_start=settings.timeout / 4)

    async def aclose(self) -> None:
        await self._single_flight.aclose()
        await self.gateway.aclose()
        await self.store.aclose()
