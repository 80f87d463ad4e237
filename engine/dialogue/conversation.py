"""Whether a visitor's cue or words call for a line, and with which intent. Time and place are the station's matter."""

from collections import Counter, deque
from collections.abc import Collection

from engine.cues.vocabulary import UNVALIDATED_CUES, Cue
from engine.dialogue.history import Role, Turn
from engine.dialogue.intents import Intent, choose_intent
from engine.dialogue.phrases import Phrasebook, Plan
from engine.dialogue.reasons import Reason
from engine.dialogue.remarks import Remark

Trigger = Cue | Remark

HISTORY_TURNS = 40
WAVED_AGAIN = "waved_again"  # the topic of a wave from someone who has been greeted

GREETING = Plan(Cue.APPROACHED, Intent.SOCIAL)
WAVED_GREETING = Plan(Cue.WAVED, Intent.SOCIAL)
FAREWELL = Plan(Cue.WALKED_AWAY, Intent.SOCIAL)

# Only ever open a conversation.
OPENERS = frozenset({Cue.APPROACHED, Cue.WATCHING, Cue.WANDERING, Cue.LOOKED_IN_PASSING, Cue.PASSED_BY})
# Not aimed at the robot, or habitual: answering each one would pester.
INCIDENTAL = frozenset({Cue.USER_USER, Cue.NODDED, Cue.TOUCHED_BELONGINGS, Cue.SHOOK_HEAD})
# Meant for the robot, wherever the person stands.
HAILS = frozenset({Cue.WAVED, Cue.PEERED})
LEAVE_TAKINGS = frozenset({Cue.WALKED_AWAY, Remark.GOODBYE})


class Conversation:
    """One visit's history, and what follows from it."""

    def __init__(self, phrases: Phrasebook, extra_cues: Collection[Cue]) -> None:
        self.turns: deque[Turn] = deque(maxlen=HISTORY_TURNS)
        self.greeted = False  # any line that they heard counts
        self._phrases = phrases
        self._silent_cues = UNVALIDATED_CUES.difference(extra_cues)
        self._answers: Counter[Trigger] = Counter()
        self._engaged = False
        self._parted = False

    def hear(self, turn: Turn) -> None:
        self.turns.append(turn)
        self._engaged |= bool(turn.words) or not HAILS.isdisjoint(turn.cues)

    def plan(self, trigger: Trigger) -> Plan | Reason:
        if reason := self._objection(trigger):
            return reason
        if trigger in LEAVE_TAKINGS:
            return FAREWELL
        if not self.greeted and trigger in (Cue.APPROACHED, Remark.HELLO, Cue.WAVED):
            return WAVED_GREETING if trigger is Cue.WAVED else GREETING
        topic = _TOPICS.get(trigger, trigger)
        return Plan(topic, choose_intent(trigger, self._answers[trigger], self._phrases.intents(topic)))

    def answered(self, trigger: Trigger) -> None:
        """A line was proposed for it. That line may never be voiced."""
        self._answers[trigger] += 1
        self._parted = trigger in LEAVE_TAKINGS
        self._engaged |= trigger not in OPENERS | INCIDENTAL

    def voiced(self, text: str, *, to_them: bool = True) -> None:
        """The robot said this to the end: to them, or to someone they came with."""
        self.turns.append(Turn(Role.ROBOT, text))
        self.greeted = True
        self._engaged |= to_them

    def _objection(self, trigger: Trigger) -> Reason | None:
        if trigger in self._silent_cues:
            return Reason.SWITCHED_OFF
        if trigger is Remark.FILLER:
            return Reason.NOTHING_TO_ADD
        if trigger in OPENERS and self.greeted:
            return Reason.ALREADY_GREETED
        if (trigger in LEAVE_TAKINGS and self._parted) or (trigger in INCIDENTAL and self._answers[trigger]):
            return Reason.ALREADY_ANSWERED
        if (trigger is Cue.WALKED_AWAY and not self._engaged) or (trigger is Cue.SHOOK_HEAD and not self.greeted):
            return Reason.NOT_ENGAGED
        return None


_TOPICS: dict[Trigger, str] = {Cue.WAVED: WAVED_AGAIN, Remark.DECLINE: Cue.SHOOK_HEAD}
