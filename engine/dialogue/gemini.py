"""Google's Gemini, through its own client."""

import os

import httpx2
from google import genai
from google.genai import types

from engine.errors import AizuError
from engine.settings import Settings

DEFAULT_MODEL = "gemini-3.5-flash-lite"
READ_TIMEOUT_MS = 10_000  # Google rejects a shorter one, so callers keep their own deadlines


def gemini_client(settings: Settings) -> genai.Client:
    """For the parts whose setting is "gemini". It never retries, and its network faults are httpx2's."""
    named = settings.gemini_key and settings.gemini_key.get_secret_value()
    key = named or os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY")
    if not key:
        raise AizuError("Gemini needs a key: set AIZU_GEMINI_KEY or GEMINI_API_KEY.")
    options = types.HttpOptions(
        base_url=settings.llm_url if settings.llm == "gemini" else None,
        timeout=READ_TIMEOUT_MS,
        httpx_async_client=httpx2.AsyncClient(),  # or aiohttp takes over wherever it happens to be installed
    )
    return genai.Client(api_key=key, vertexai=False, http_options=options)


def gemini_model(settings: Settings) -> str:
    return settings.llm_model if settings.llm == "gemini" and settings.llm_model else DEFAULT_MODEL
