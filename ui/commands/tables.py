"""What the commands show on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress
from rich.table import Column, Table

from engine.cues.clips import ClipCues


@contextmanager
def progress_bar(name: str, duration_s: float | None) -> Iterator[Callable[[float], None]]:
    """A bar on standard error that is told how many seconds are done."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(escape(name), total=duration_s)
        yield lambda done_s: progress.update(task, completed=done_s)


def print_clip(clip: ClipCues) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    people, events = _count(len(clip.people), "person", "people"), _count(len(clip.events), "cue", "cues")
    console.print(f"{clip.file}: {clip.duration:.1f} s, {people}, {events}", style="bold")
    if clip.events:
        table = _table("Start (s)", "End (s)", "Fired (s)", "Score")
        for event in clip.events:
            cue = f"{event.cue} ({event.shape})" if event.shape else event.cue
            times = (f"{time:.1f}" for time in (event.start, event.end, event.at))
            table.add_row(str(event.person), cue, *times, f"{event.score:.2f}")
        console.print(table)
    if clip.frames:
        table = _table("Time (s)", "Score", cue="Highest cue")
        for frame in clip.frames:
            for person in frame.people:
                highest, score = max(person.scores.items(), key=lambda item: item[1])
                table.add_row(str(person.id), highest, f"{frame.time:.2f}", f"{score:.2f}")
            if not frame.people:
                table.add_row("-", "-", f"{frame.time:.2f}", "-")
        console.print(table)


def _table(*figures: str, cue: str = "Cue") -> Table:
    return Table("Person", cue, *(Column(name, justify="right") for name in figures), box=box.SIMPLE_HEAD)


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"
