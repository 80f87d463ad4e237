"""`aizu cues`: the cues in video files."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.errors import AizuError, VideoError
from ui.commands.faults import exit_on_fault, require_opencv, tell

if TYPE_CHECKING:
    from engine.cues.clips import ClipCues
    from engine.cues.perception import Perception


def cues(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO", help="Video files.", readable=False)],
    as_json: Annotated[bool, typer.Option("--json", help="One line per video, as POST /cues answers.")] = False,
    frames: Annotated[bool, typer.Option("--frames", help="Also list every analysed frame.")] = False,
    overlay: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Write the video with boxes, bars and cues drawn in.")
    ] = None,
) -> None:
    """List who did what in video files."""
    with exit_on_fault():
        if overlay:
            _check_overlay(overlay, videos)
        require_opencv()
        from engine.cues.perception import Perception
        from engine.settings import load_settings
        from ui.commands.tables import print_clip

        perception = Perception(load_settings().detector)
        failed = False
        for path in videos:
            try:
                with redirect_stdout(sys.stderr):  # whatever a library prints stays out of the JSON
                    clip = _analyse(path, perception, frames, overlay)
            except VideoError as fault:
                tell(fault)
                failed = True
                continue
            if clip.warning:
                typer.secho(f"Warning: {clip.warning}", fg="yellow", err=True)
            if as_json:
                typer.echo(clip.model_dump_json(exclude_none=True).encode())
            else:
                print_clip(clip)
    raise typer.Exit(int(failed))


def _check_overlay(overlay: Path, videos: list[Path]) -> None:
    if len(videos) > 1:
        raise AizuError("--overlay writes one file, so it takes one video at a time.")
    if overlay.resolve() == videos[0].resolve():
        raise AizuError(f"--overlay would overwrite the video {overlay}. Choose another name.")
    if overlay.suffix.lower() != ".mp4":
        raise AizuError(f"--overlay writes MP4, so the name {overlay} must end in .mp4.")
    if not overlay.parent.is_dir():
        raise AizuError(f"--overlay cannot write {overlay}: there is no folder {overlay.parent}.")


def _analyse(path: Path, perception: "Perception", frames: bool, overlay: Path | None) -> "ClipCues":
    from engine.cues.clips import analyse
    from engine.vision.video import Video
    from ui.commands.tables import progress_bar

    with Video(path) as video:
        perception.load()  # before the bar, since a download draws its own
        with progress_bar(path.name, video.duration_s) as progress:
            return analyse(video, perception, frames=frames, overlay=overlay, progress=progress)
