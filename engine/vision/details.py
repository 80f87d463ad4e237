"""The face, the hands and what they hold, each looked at only when it can matter."""

from pathlib import Path

import numpy as np

from engine.vision.faces import FaceNetwork
from engine.vision.frames import Frame
from engine.vision.hands import HandNetwork, lift_m, worth_fingers
from engine.vision.held import HeldThings, held_crop, look_every_s
from engine.vision.people import HAND, HAND_FIELDS, Floats, Landmarks, head_turn
from engine.vision.tracks import Track

LOW_HAND_EVERY_S = 0.3
TOGETHER_M = 0.14
SIGNALLING_ABOVE_M = -0.2  # a hand this high, on someone who faces the camera, is read on every frame


class Details:
    def __init__(self, files: dict[str, Path], held: HeldThings | None) -> None:
        self._faces, self._hands, self._held = FaceNetwork(files), HandNetwork(files), held

    def add(self, frame: Frame, track: Track, moving: bool) -> None:
        if moving or track.body_at == frame.time:
            self._add_face(frame, track)
            self._add_hands(frame, track)
            if self._held:
                add_held(self._held, frame, track.marks, track.held_at)

    def _add_face(self, frame: Frame, track: Track) -> None:
        marks = track.marks
        track.face = self._faces.locate(frame.image, marks, track.face)
        marks["face"], marks["gaze"] = (track.face.face, track.face.gaze) if track.face else (np.nan, np.nan)

    def _add_hands(self, frame: Frame, track: Track) -> None:
        marks = track.marks
        readable = worth_fingers(marks, max(frame.image.shape))
        signalling = (lift_m(marks) > SIGNALLING_ABOVE_M) & (abs(head_turn(marks)) < 1.0)
        for side in (0, 1):
            if not readable[side]:
                track.hands[side] = None
            elif signalling[side] or frame.time - track.hands_at[side] >= LOW_HAND_EVERY_S:
                track.hands[side] = self._hands.locate(frame.image, marks, side, track.hands[side])
                track.hands_at[side] = frame.time
            for name in HAND_FIELDS:
                marks[name][side] = getattr(track.hands[side], name, np.nan)


def add_held(held: HeldThings, frame: Frame, marks: Landmarks, looked_at: Floats) -> None:
    """Look at the hand that has waited longest, if it is due. Two hands together share one look."""
    every_s = look_every_s(marks, max(frame.image.shape))
    wanted = np.isfinite(every_s)
    marks["item"][~wanted] = marks["belonging"][~wanted] = np.nan
    overdue_s = np.where(wanted, np.minimum(frame.time - looked_at, 60) - every_s, -1)
    if overdue_s.max() < 0:
        return
    side = int(overdue_s.argmax())
    apart_m = np.hypot(*(marks["joints"][HAND : HAND + 2] - marks["joints"][HAND + side]).T) / marks["scale"]
    covered = wanted & (apart_m < TOGETHER_M)
    marks["item"][covered], marks["belonging"][covered] = held.look(frame.image, held_crop(marks, side))
    looked_at[covered] = frame.time
