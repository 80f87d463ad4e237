"""How each part of the station is doing."""

import logging
from dataclasses import dataclass
from enum import StrEnum

from engine.errors import AizuError
from engine.settings import SourceKind
from robot.errors import RobotError


class Part(StrEnum):
    CAMERA = "camera"
    VISION = "vision"
    VOICE = "voice"
    ROBOT = "robot"


class PartState(StrEnum):
    OFF = "off"  # the source is `none`
    WAITING = "waiting"  # no frame from the camera yet, or no word from the robot
    LOADING = "loading"  # a model is downloading or loading
    OK = "ok"
    LOST = "lost"  # the camera gave frames and has stopped
    FAILED = "failed"  # `detail` names the cause; the station keeps trying


@dataclass(frozen=True, slots=True)
class Condition:
    state: PartState
    detail: str | None = None


OK = Condition(PartState.OK)


def failure(error: Exception) -> Condition:
    """A fault that nobody foresaw is logged too, with its traceback."""
    if isinstance(error, AizuError | RobotError):
        return Condition(PartState.FAILED, str(error))
    logging.getLogger(__name__).error("Unexpected fault", exc_info=error)
    return Condition(PartState.FAILED, f"Unexpected fault: {error!r}")


@dataclass(frozen=True, slots=True)
class Health:
    camera: Condition
    vision: Condition
    voice: Condition
    robot: Condition
    source: SourceKind
    fps: float  # frames analysed a second
    dropped_frames: int  # replaced by a newer one before analysis, since the source was chosen
    frame_delay_ms: float | None  # from the newest frame's arrival to its cues
    speech_delay_ms: float | None  # from the latest line's approval until its sound was handed to the robot's client
