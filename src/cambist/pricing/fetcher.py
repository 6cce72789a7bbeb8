"""What each kind of figure is fetched with."""

from cambist.model.moments import Clock
from cambist.pricing.gateway import Gateway
from cambist.pricing.single_flight import SingleFlight
from cambist.store import Store


class Fetcher:
    def __init__(self, gateway: Gateway, single_flight: SingleFlight, store: Store, clock: Clock) -> None:
        self._gateway = gateway
        self._single_flight = single_flight
        self._store = store
        self._clock = clock

    def _now(self) -> int:
        return int(self._clock().timestamp())
