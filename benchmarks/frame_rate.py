"""Frames a second through the whole chain, decoding to events: `python -m benchmarks.frame_rate CLIPS`."""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from engine.cues.clips import analyse
from engine.cues.perception import Perception
from engine.vision.frames import Frame
from engine.vision.video import MAX_FPS, Video
from engine.vision.writer import VideoWriter

ALONE = ["mnnit/normal_54.mp4", "mnnit/conceal_26.mp4", "showed_item/trackingjs_box.mp4", "peered/clmtrackr_lean.mp4"]
ABREAST = ["mnnit/normal_55.mp4", "mnnit/conceal_13.mp4", "mnnit/conceal_61.mp4", "mnnit/normal_41.mp4"]
EMPTY = ["mnnit/normal_01.mp4", "mnnit/normal_25.mp4"]


def four_abreast(clips: Path, target: Path) -> Path:
    """Four people who handle goods, cut from their clips and put side by side."""
    strips = []
    for name in ABREAST:
        with Video(clips / name) as video:
            strips.append([frame.image[:, 190:430] for frame in video])
    with closing(VideoWriter(target)) as writer:
        for index, row in enumerate(zip(*strips, strict=False)):
            writer.write(Frame(index / MAX_FPS, np.hstack(row)))
    return target


def measure(name: str, paths: list[Path], perception: Perception) -> None:
    people, wall_s, cpu_s = [], time.perf_counter(), time.process_time()
    for path in paths:
        with Video(path) as video:
            people += [len(frame.people) for frame in analyse(video, perception, frames=True).frames or ()]
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    print(f"| {name} | {np.mean(people):.1f} | {len(people) / wall_s:.0f} | {1000 * cpu_s / len(people):.0f} |")


def main(clips: Path) -> None:
    perception = Perception()
    perception.load()
    print("| Scene | People tracked | Frames a second | CPU-ms a frame |\n|---|---|---|---|")
    measure("Empty", [clips / name for name in EMPTY], perception)
    measure("One person", [clips / name for name in ALONE], perception)
    with tempfile.TemporaryDirectory() as folder:
        measure("Four people", [four_abreast(clips, Path(folder, "four.mp4"))], perception)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
