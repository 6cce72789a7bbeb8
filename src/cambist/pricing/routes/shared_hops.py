"""Lets the series of one call share the hops that several of them take, such as EUR/USD in a sheet of dollar rates."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from cambist.model.assets import Pair
from cambist.pricing.results import Result
from cambist.routing.route import Hop


class SharedHops:
    """Keeps hops' results by the index of their moment, so all the series must be of the same moments."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._pairs_with = Counter(asset for pair in pairs for asset in pair)
        self._results: defaultdict[Hop, dict[int, Result]] = defaultdict(dict)

    def results_of(self, pair: Pair, hop: Hop) -> dict[int, Result]:
        """Return what is known of a hop of this pair, to be added to. One that no other pair needs is not kept."""
        is_own = any(asset in pair and self._pairs_with[asset] == 1 for asset in (hop.base, hop.quote))
        return {} if is_own else self._results[hop]
