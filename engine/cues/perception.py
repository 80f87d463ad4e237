"""The models that see, loaded once and shared by every stream."""

import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from engine import ASSETS
from engine.cues.reader import CueReader
from engine.vision.detection import DEFAULT_DETECTOR, HubDetector
from engine.vision.held import HeldThings
from engine.vision.networks import network_files
from engine.vision.tracking import Tracker

if TYPE_CHECKING:
    from engine.cues.network import CueNetwork

SHIPPED_WEIGHTS = ASSETS / "cues"


class Perception:
    def __init__(self, detector: str = DEFAULT_DETECTOR, weights: Path = SHIPPED_WEIGHTS) -> None:
        self._detector_name, self._weights = detector, weights
        self._lock = threading.Lock()

    def load(self) -> None:
        """Download and load everything now, rather than on the first frame."""
        self.tracker(live=False).close()
        self.reader()

    def tracker(self, live: bool) -> Tracker:
        with self._lock:
            return Tracker(*self._vision, live=live)

    def reader(self) -> CueReader:
        from engine.cues.recognizer import LandmarkRecognizer

        return CueReader(LandmarkRecognizer(self._network))

    @cached_property
    def _vision(self) -> tuple[dict[str, Path], HubDetector, HeldThings]:
        return network_files(), HubDetector(self._detector_name), HeldThings.load(self._weights)

    @cached_property
    def _network(self) -> "CueNetwork":
        from engine.cues.network import FILE, CueNetwork

        return CueNetwork.load(self._weights / FILE)
