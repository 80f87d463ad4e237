"""Who is here, and who just was."""

from collections.abc import Callable

from engine.dialogue.conversation import Conversation
from engine.station.visit import Visit

REMEMBERED = 100  # of each kind, those who have left included


class Visits:
    """The visits of one kind: tracked or virtual.

    An ended visit is remembered. If the tracker still knows the person when they come back, they are not greeted twice.
    """

    def __init__(
        self, virtual: bool, new_conversation: Callable[[], Conversation], on_change: Callable[[Visit, float], None]
    ) -> None:
        self._virtual = virtual
        self._new_conversation = new_conversation
        self._on_change = on_change
        self._visits: dict[int, Visit] = {}  # the one seen longest ago comes first

    def all(self) -> list[Visit]:
        return list(self._visits.values())

    def meet(self, person: int, now: float) -> Visit:
        """Their visit, begun or resumed if need be."""
        visit = self._visits.pop(person, None)
        if visit is None or not (visit.seen or visit.present):
            visit = Visit(person, self._virtual, self._new_conversation(), now, present=False)
        self._visits[person] = visit
        if not visit.present:
            visit.present = True
            self._on_change(visit, now)
        if len(self._visits) > REMEMBERED:
            self.end(self._visits.pop(next(iter(self._visits))), now)
        return visit

    def end(self, visit: Visit, now: float) -> None:
        if visit.present:
            visit.present = False
            self._on_change(visit, now)

    def end_gone(self, now: float) -> None:
        for visit in self._visits.values():
            if visit.gone(now):
                self.end(visit, now)

    def forget_all(self, now: float) -> None:
        for visit in self._visits.values():
            self.end(visit, now)
        self._visits.clear()
