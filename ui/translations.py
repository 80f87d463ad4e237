"""The console's words, one file per language under assets/translations."""

import tomllib
from functools import cache

from engine import ASSETS


@cache
def strings(language: str) -> dict[str, str]:
    """Keys read `section.name`. A `{name}` in a string is filled in by the page."""
    sections = tomllib.loads((ASSETS / "translations" / f"{language}.toml").read_text(encoding="utf-8"))
    return {f"{section}.{name}": text for section, texts in sections.items() for name, text in texts.items()}
