import re
from pathlib import Path

from engine.cues.vocabulary import Cue
from engine.dialogue.guard import Refusal
from engine.dialogue.intents import Intent
from engine.dialogue.reasons import Fallback, Reason
from engine.station.health import Part, PartState
from engine.station.proposal import State
from robot.gestures import Gesture
from ui.translations import strings

CONSOLE = Path(__file__).parents[2] / "ui" / "console"


def test_japanese_has_every_string_with_the_same_blanks():
    def blanks(language):
        return {key: set(re.findall(r"{\w+}", text)) for key, text in strings(language).items()}

    assert blanks("ja") == blanks("en")


def test_every_name_that_the_station_sends_has_words():
    kinds = [("cue", Cue), ("intent", Intent), ("gesture", Gesture), ("reason", Reason), ("state", State)]
    kinds += [("health", Part), ("health", PartState), ("fallback", Fallback), ("refusal", Refusal)]
    assert {f"{section}.{name.value}" for section, names in kinds for name in names} <= strings("en").keys()


def test_every_key_that_the_page_names_has_words():
    source = "".join(path.read_text(encoding="utf-8") for path in [*CONSOLE.rglob("*.html"), *CONSOLE.rglob("*.js")])
    keys = set(re.findall(r'(?:\bt\(|data-\w+=)"(\w+\.\w+)"', source))
    assert "stop.stop" in keys
    assert keys <= strings("en").keys()
