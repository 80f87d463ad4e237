"""The robot's next line, from a history alone."""

from collections.abc import Collection, Sequence
from random import Random

from engine.cues.vocabulary import Cue
from engine.dialogue.conversation import LEAVE_TAKINGS, Conversation, Trigger
from engine.dialogue.history import SILENCE, Line, Role, Turn
from engine.dialogue.phrases import Phrasebook, Plan
from engine.dialogue.remarks import Remark, classify


def reply(history: Sequence[Turn], phrases: Phrasebook, extra_cues: Collection[Cue], seed: int | None) -> Line:
    """Equal arguments give equal lines."""
    conversation = Conversation(phrases, extra_cues)
    unanswered: list[Trigger] = []
    for turn in history:
        if turn.role is Role.CUSTOMER:
            conversation.hear(turn)
            unanswered += [*turn.cues, classify(turn.words)] if turn.words else turn.cues
        else:
            if choice := _choose(conversation, unanswered):
                conversation.answered(choice[0])
            conversation.voiced(turn.text)
            unanswered = []
    choice = _choose(conversation, unanswered)
    if choice is None:
        return SILENCE
    said = [turn.text for turn in history if turn.role is Role.ROBOT]
    return phrases.word(choice[1], said, Random(repr((seed, [turn.text for turn in history]))))


def _choose(conversation: Conversation, triggers: Sequence[Trigger]) -> tuple[Trigger, Plan] | None:
    """Someone leaving gets a farewell or nothing. Otherwise a question comes first, then the newest trigger."""
    if triggers and triggers[-1] in LEAVE_TAKINGS:
        triggers = triggers[-1:]
    for trigger in sorted(dict.fromkeys(reversed(triggers)), key=lambda each: each is not Remark.UNKNOWN):
        plan = conversation.plan(trigger)
        if isinstance(plan, Plan):
            return trigger, plan
    return None
