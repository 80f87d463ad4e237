"""Text to one WAV, made and kept in memory only."""

import io
import threading
import unicodedata
import wave
from collections import OrderedDict
from collections.abc import Callable
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.errors import AizuError

MAX_CHARACTERS = 500
_CACHE_BYTES = 32 * 2**20
_PEAK = 0.9 * np.iinfo(np.int16).max

Samples = NDArray[np.float32] | NDArray[np.float64]
Synthesiser = Callable[[str], tuple[Samples, int]]
"""Text to mono samples on any scale (none if it can read nothing of the text), and their rate in Hz."""


class SpeechError(AizuError):
    """A line that cannot be spoken."""


class Voice(Protocol):
    """Both methods block, may be called from any thread, and raise AizuError."""

    def warm(self) -> None:
        """Do the slow first-time work now, so that no customer waits for it."""

    def speak(self, text: str) -> bytes:
        """The line as a 16-bit mono WAV."""


class LocalVoice:
    """Loads its synthesiser when first needed, and remembers the lines used most recently."""

    def __init__(self, language_name: str, load: Callable[[], Synthesiser], cache_bytes: int = _CACHE_BYTES) -> None:
        self._language_name = language_name
        self._load = load
        self._cache_bytes = cache_bytes
        self._synthesise: Synthesiser | None = None
        self._lines: OrderedDict[str, bytes] = OrderedDict()
        self._synthesiser_lock = threading.Lock()
        self._lines_lock = threading.Lock()  # apart, so that a known line never waits for a new one

    def warm(self) -> None:
        self.speak("1")  # a word in every language

    def speak(self, text: str) -> bytes:
        if len(text) > MAX_CHARACTERS:
            raise SpeechError(f"The line has {len(text)} characters; the voice takes at most {MAX_CHARACTERS}.")
        text = " ".join("".join(filter(_is_text, text)).split())
        return self._recall(text) or self._make(text)

    def _recall(self, text: str) -> bytes | None:
        with self._lines_lock:
            if text in self._lines:
                self._lines.move_to_end(text)
            return self._lines.get(text)

    def _make(self, text: str) -> bytes:
        if not any(character.isalnum() for character in text):
            raise SpeechError("There is nothing to say: the line has no letters or digits.")
        with self._synthesiser_lock:
            if wav := self._recall(text):  # made by the thread that this one waited for
                return wav
            self._synthesise = self._synthesise or self._load()
            samples, rate_hz = self._synthesise(text)
            if not samples.any():
                raise SpeechError(
                    f"There is nothing to say: the {self._language_name} voice can read none of the line. "
                    "Check the language setting."
                )
            wav = _wav(samples, rate_hz)
            self._remember(text, wav)
            return wav

    def _remember(self, text: str, wav: bytes) -> None:
        with self._lines_lock:
            self._lines[text] = wav
            while sum(map(len, self._lines.values())) > self._cache_bytes:
                self._lines.popitem(last=False)


def local_voice(language: Literal["en", "ja"]) -> Voice:
    return {"en": LocalVoice("English", _load_english), "ja": LocalVoice("Japanese", _load_japanese)}[language]


def _load_english() -> Synthesiser:
    from engine.speech.piper_voice import PiperSynthesiser

    return PiperSynthesiser()


def _load_japanese() -> Synthesiser:
    import pyopenjtalk

    return pyopenjtalk.tts


def _is_text(character: str) -> bool:
    """Not a control code: the synthesisers are C libraries, to which a NUL ends the line."""
    return character.isspace() or not unicodedata.category(character).startswith("C")


def _wav(samples: Samples, rate_hz: int) -> bytes:
    """Scaled by its own peak: Open JTalk's samples can pass the 16-bit range, and would wrap round."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate_hz, len(samples), "NONE", ""))
        sound.writeframes((samples * (_PEAK / np.abs(samples).max())).astype(np.int16).tobytes())
    return file.getvalue()
