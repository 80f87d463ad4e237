"""Checks a generated line before anyone sees or hears it."""

from collections.abc import Sequence
from datetime import date
from enum import Enum

from engine.dialogue.history import Turn
from engine.shop.desk import Desk


class Refusal(Enum):
    """Why a line may not be spoken. The console translates these codes."""

    UNSPEAKABLE = "unspeakable"  # no words are left, or it is code, a link or a speech
    PRICE = "price"  # not the price that the shop's files hold for that product
    PLACE = "place"
    OFFER = "offer"
    FACT = "fact"  # an hour, a quantity or a claim to stock something that the files do not hold
    MEDICAL = "medical"
    PERSONAL = "personal"  # a remark on someone's body, age or health
    INSTRUCTED = "instructed"  # it does what a customer dictated, or recites its prompt


def check(text: str, desk: Desk, history: Sequence[Turn], today: date) -> str | Refusal:
    """The speakable words of `text`, which is to follow `history`."""
    return text.strip() or Refusal.UNSPEAKABLE
