"""A line on its way to the robot."""

from dataclasses import dataclass
from enum import StrEnum

from engine.dialogue.intents import Intent
from engine.dialogue.reasons import Fallback
from engine.station.errors import TextError
from robot.gestures import Gesture

MAX_TEXT_CHARS = 500

# The triggers that are not cues.
SPEECH = "speech"
PRESENT = "present"  # near, still and facing the robot
OPERATOR = "operator"  # a line given to `say`


class State(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"  # waiting for the robot, or being voiced
    SPOKEN = "spoken"
    REJECTED = "rejected"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Proposal:
    id: int
    person: int | None  # None for the operator's own line
    virtual: bool  # virtual visitor 1 is not tracked person 1
    trigger: str  # a cue's name, SPEECH, PRESENT or OPERATOR
    intent: Intent
    text: str | None  # None only for the operator's bare gesture
    gesture: Gesture | None
    state: State
    created_at: float  # on the station's clock, as are the other times
    expires_at: float
    approved_at: float | None = None
    automatic: bool = False  # approved by autonomous mode, not by a person
    error: str | None = None  # why it failed
    by_model: bool = False  # worded by the language model
    fallback: Fallback | None = None  # why not, when one is configured
    fallback_detail: str | None = None  # the guard's reason code, or the fault in words

    @property
    def is_open(self) -> bool:
        return self.state in (State.PENDING, State.APPROVED)


def checked_text(text: str) -> str:
    """The text on one line. Raises TextError."""
    if len(text) > MAX_TEXT_CHARS:
        raise TextError(f"The text has {len(text)} characters; the limit is {MAX_TEXT_CHARS}.")
    if not text.strip():
        raise TextError("The text is empty.")
    return " ".join(text.split())
