"""A table of labelled clips."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from engine.cues.vocabulary import Cue
from engine.errors import AizuError

COLUMNS = ("file", "cues_present", "cues_absent")


@dataclass(frozen=True, slots=True)
class LabelledClip:
    """A cue that is neither present nor absent is not judged."""

    file: str
    path: Path
    subject: str
    may_train: bool
    present: frozenset[Cue]
    absent: frozenset[Cue]
    times: tuple[tuple[Cue, float, float], ...]  # a present cue with none fills the clip
    notes: str

    @property
    def source(self) -> str:
        return self.file.split("/")[0]

    def spans(self, cue: Cue) -> list[tuple[float, float]]:
        """When a present cue happens."""
        timed = [(start_s, end_s) for own, start_s, end_s in self.times if own is cue]
        return timed or ([(0.0, float("inf"))] if cue in self.present else [])


def read_clips(folder: Path) -> list[LabelledClip]:
    """Every row of the folder's clips.csv, whether or not its video is there."""
    table = folder / "clips.csv"
    if not table.is_file():
        raise AizuError(f"{folder} holds no clips.csv.")
    rows = csv.DictReader(table.read_text("utf-8-sig", errors="replace").splitlines(), restval="")
    if missing := [name for name in COLUMNS if name not in (rows.fieldnames or ())]:
        raise AizuError(
            f"{table} has no column {', '.join(missing)} in its first row. It must be comma-separated UTF-8."
        )
    clips = []
    for row in rows:
        try:
            clips += [_clip(folder, row)] if row["file"].strip() else []
        except ValueError as error:
            raise AizuError(f"{table}, row {rows.line_num}: {error}.") from None
    return clips


def _clip(folder: Path, row: dict[str, str]) -> LabelledClip:
    file = row["file"].strip()
    return LabelledClip(
        file,
        folder / file,
        subject=row.get("subject", "").strip() or file,
        may_train=row.get("train", "").strip().lower() == "yes",
        present=frozenset(map(Cue, _listed(row["cues_present"]))),
        absent=frozenset(map(Cue, _listed(row["cues_absent"]))),
        times=tuple(map(_timed, _listed(row.get("event_times", "")))),
        notes=row.get("notes", ""),
    )


def _listed(cell: str) -> list[str]:
    return [part.strip().lower() for part in cell.split(";") if part.strip()]


def _timed(text: str) -> tuple[Cue, float, float]:
    if not (match := re.fullmatch(r"(\w+)@([\d.]+)-([\d.]+)", text)):
        raise ValueError(f"{text!r} is not of the form cue@start-end")
    return Cue(match[1]), float(match[2]), float(match[3])
