"""What a route has for many moments, and how such tracks combine. There is no I/O here."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cambist.model.legs import Notice
from cambist.pricing.results import Miss, NoAnswer, PricedRoute, joined


@dataclass
class Track:
    """By each moment's place in the sweep."""

    found: dict[int, PricedRoute | None] = field(default_factory=dict)
    """None is a closed day, on which nothing is missing."""
    holes: dict[int, tuple[Miss, ...]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    """Why preferred sources were passed over."""

    @property
    def figures(self) -> set[int]:
        return {place for place, finding in self.found.items() if finding}

    def add(self, other: "Track") -> None:
        """Take in a track of other places."""
        self.found |= other.found
        self.holes |= other.holes
        self.notices += other.notices

    def unanswered(self, places: Sequence[int]) -> NoAnswer:
        """Each source's reason for the first of these holes, or for failing at any of them."""
        reasons = {miss.source: miss for miss in self.holes[places[0]]}
        for place in places:
            reasons |= {miss.source: miss for miss in self.holes[place] if miss.failed}
        return NoAnswer(reasons.values())


def chained(parts: Sequence[Track], wanted: Sequence[int]) -> Track:
    """From the tracks of steps that are all needed."""
    track = Track(notices=[notice for part in parts for notice in part.notices])
    for place in wanted:
        findings = [part.found[place] for part in parts if place in part.found]
        if not all(findings):
            track.found[place] = None
        elif len(findings) == len(parts):
            track.found[place] = joined([finding for finding in findings if finding])
        else:
            # A step that nobody published settles the matter, whatever became of the others.
            holes = [part.holes[place] for part in parts if place in part.holes]
            track.holes[place] = min(holes, key=lambda misses: any(miss.failed for miss in misses))
    return track


def stitched(tracks: Sequence[Track]) -> Track:
    """From tracks of which each was asked for the holes of the one before."""
    whole = Track(notices=[notice for track in tracks for notice in track.notices])
    for track in tracks:
        whole.found |= track.found
    # A fallback that gave nothing does not turn another source's failure into a closed day by being closed itself.
    idle = [place for track in tracks[1:] if not track.figures for place in track.found]
    for place in sorted([*tracks[-1].holes, *idle]):
        misses = tuple(miss for track in tracks for miss in track.holes.get(place, ()))
        if place in tracks[-1].holes or any(miss.failed for miss in misses):
            whole.found.pop(place, None)
            whole.holes[place] = misses
    return whole
