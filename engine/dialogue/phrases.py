"""The wording: phrases by topic and intent."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from random import Random

from engine import ASSETS
from engine.dialogue.history import Line
from engine.dialogue.intents import Intent
from engine.settings import Language
from robot.gestures import Gesture


@dataclass(frozen=True, slots=True)
class Plan:
    """A decision to speak, not yet put into words."""

    topic: str  # a value of the phrases' `cue` column
    intent: Intent


class Phrasebook:
    def __init__(self, phrases: Iterable[tuple[str, Line]]) -> None:
        self._lines: dict[str, dict[Intent, list[Line]]] = defaultdict(dict)
        for topic, line in phrases:
            self._lines[topic].setdefault(line.intent, []).append(line)

    @classmethod
    def built_in(cls, language: Language) -> "Phrasebook":
        with (ASSETS / "phrases" / f"{language}.csv").open(encoding="utf-8", newline="") as file:
            return cls(
                (row["cue"], Line(Intent(row["intent"]), row["text"], Gesture(row["gesture"])))
                for row in csv.DictReader(file)
            )

    def intents(self, topic: str) -> Collection[Intent]:
        return self._lines[topic].keys()

    def word(self, plan: Plan, recent: Sequence[str | None], random: Random) -> Line:
        """A phrase that is not among the `recent` texts (oldest first), or else the one used longest ago."""
        used_at = {text: index for index, text in enumerate(recent)}
        lines = self._lines[plan.topic][plan.intent]
        return min(random.sample(lines, len(lines)), key=lambda line: used_at.get(line.text, -1))
