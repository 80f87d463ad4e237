"""A voice from a running VOICEVOX engine."""

from typing import Any

import httpx
from pydantic import BaseModel, TypeAdapter

from engine.errors import AizuError
from engine.speech.sound import Sound, read_wav
from engine.speech.voices import CachedVoice, Voice

DEFAULT_URL = "http://127.0.0.1:50021"
DEFAULT_STYLE = 2  # 四国めたん, whose terms allow commercial use with credit
_LINE_TIMEOUT_S = 10.0
_LOAD_TIMEOUT_S = 60.0


class VoicevoxError(AizuError):
    """The engine is away, or cannot speak in the chosen style."""


class _Style(BaseModel):
    id: int
    type: str = "talk"


class _Character(BaseModel):
    name: str
    styles: list[_Style]


def voicevox_voice(url: str = DEFAULT_URL, style: int = DEFAULT_STYLE) -> Voice:
    return CachedVoice("ja", lambda: VoicevoxSynthesiser(url, style))


class VoicevoxSynthesiser:
    def __init__(self, url: str, style: int, timeout_s: float = _LINE_TIMEOUT_S) -> None:
        self._url = url.rstrip("/")
        self._client = httpx.Client(params={"speaker": style}, timeout=timeout_s, trust_env=False)
        self.credit: str | None = f"VOICEVOX:{self._character_of(style)}"
        self._call("POST", "initialize_speaker", params={"skip_reinit": True}, timeout=_LOAD_TIMEOUT_S)

    def __call__(self, text: str) -> tuple[Sound, int]:
        query = self._call("POST", "audio_query", params={"text": text})
        wav = self._call("POST", "synthesis", content=query, headers={"Content-Type": "application/json"})
        if not wav.startswith(b"RIFF"):
            raise self._stranger()
        return read_wav(wav)

    def _character_of(self, style: int) -> str:
        """The engine itself answers an unknown style with a bare 500."""
        try:
            characters = TypeAdapter(list[_Character]).validate_json(self._call("GET", "speakers"))
        except ValueError as error:
            raise self._stranger() from error
        names = {each.id: who.name for who in characters for each in who.styles if each.type == "talk"}
        if style not in names:
            offered = ", ".join(f"{number} ({name})" for number, name in sorted(names.items())[:12])
            raise VoicevoxError(f"VOICEVOX has no speaking style {style}. Its styles include {offered}.")
        return names[style]

    def _call(self, method: str, route: str, **request: Any) -> bytes:
        try:
            return self._client.request(method, f"{self._url}/{route}", **request).raise_for_status().content
        except httpx.HTTPStatusError as error:
            raise VoicevoxError(
                f"VOICEVOX at {self._url} answered {error.response.status_code} to /{route}. "
                "Check the address, and the engine's own log."
            ) from error
        except httpx.TimeoutException as error:
            raise VoicevoxError(f"VOICEVOX at {self._url} did not answer in time.") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise VoicevoxError(
                f"VOICEVOX cannot be reached at {self._url}. Start its engine, or check the address."
            ) from error

    def _stranger(self) -> VoicevoxError:
        return VoicevoxError(f"The server at {self._url} is not a VOICEVOX engine. Check the address.")
