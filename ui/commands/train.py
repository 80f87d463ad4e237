"""`aizu train`: rebuilds the recognizer's weights."""

from pathlib import Path
from typing import Annotated

import typer

from engine.study import EPISODES, STEPS
from ui.commands.faults import exit_on_fault, require_opencv


def train(
    motion: Annotated[Path, typer.Option(metavar="DIR", help="Motion capture, with sequences.csv and segments.csv.")],
    clips: Annotated[Path, typer.Option(metavar="DIR", help="Clips, with clips.csv. Only train=yes rows are used.")],
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where the weights are written.")],
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave out a source folder or a subject. May be repeated.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    episodes: Annotated[int, typer.Option(min=1, help="How many episodes to synthesise.")] = EPISODES,
    steps: Annotated[int, typer.Option(min=20, help="How many batches to learn from.")] = STEPS,
) -> None:
    """Build the weights of the landmarks recognizer."""
    with exit_on_fault():
        require_opencv()
        from rich.progress import track

        from engine.study import training

        training.train(training.Recipe(motion, clips, frozenset(without or ()), seed, episodes, steps), out, track)
    typer.echo(f"The weights are in {out}. Measure them with: aizu evaluate CLIPS --weights {out}")
