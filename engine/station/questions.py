"""The questions that the robot could not answer, kept in SQLite until staff deal with them or they grow old."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from engine.errors import AizuError

FORMAT = 1
MAX_QUESTIONS = 500
DAY_S = 24 * 3600

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, text TEXT, times INTEGER, asked_at REAL
);
PRAGMA user_version = {FORMAT};
"""


@dataclass(frozen=True, slots=True)
class Question:
    id: int
    text: str
    times: int  # how often it was asked
    asked_at: datetime  # most recently


class Questions:
    """Every method blocks and raises AizuError. `now` is Unix time. There is no file until there is a question."""

    def __init__(self, data_dir: Path, keep_days: float) -> None:
        self._path = data_dir / "questions.sqlite"
        self._keep_s = keep_days * DAY_S

    def add(self, text: str, now: float) -> None:
        key = " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold()))
        with self._open() as database:
            database.execute(
                "INSERT INTO questions (key, text, times, asked_at) VALUES (?, ?, 1, ?) ON CONFLICT (key) "
                "DO UPDATE SET times = times + 1, text = excluded.text, asked_at = excluded.asked_at",
                (key, text, now),
            )
            database.execute(
                "DELETE FROM questions WHERE id NOT IN (SELECT id FROM questions ORDER BY asked_at DESC LIMIT ?)",
                (MAX_QUESTIONS,),
            )

    def current(self, now: float) -> list[Question]:
        """Erases the old ones, and lists the rest: the commonest first, then the newest."""
        if not self._path.exists():
            return []
        with self._open() as database:
            database.execute("DELETE FROM questions WHERE asked_at <= ?", (now - self._keep_s,))
            rows = database.execute("SELECT id, text, times, asked_at FROM questions ORDER BY 3 DESC, 4 DESC")
            return [Question(number, text, times, datetime.fromtimestamp(at, UTC)) for number, text, times, at in rows]

    def remove(self, question_id: int) -> None:
        with self._open() as database:
            database.execute("DELETE FROM questions WHERE id = ?", (question_id,))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path)) as database, database:
                database.execute("PRAGMA secure_delete = ON")  # or deleted words stay in the file's free pages
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version == 0:
                    database.executescript(_SCHEMA)
                elif version != FORMAT:
                    raise AizuError(f"{self._path} has format {version}; this version of Aizu reads format {FORMAT}.")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise AizuError(f"Unanswered questions cannot be kept in {self._path}: {error}.") from error
