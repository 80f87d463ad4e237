"""The client for a Sota that runs RobotController.

It lives on one event loop, and one task gives it its work. `check` and `halt` may be called from any task there.
Bytes that have left cannot be called back, so a command that was started is always seen through to its end, even
when its caller is cancelled: that is how `halt` knows that nothing can arrive after it.
"""

import asyncio
from contextlib import suppress

from robot.errors import RobotError
from robot.gestures import Gesture, poses_of
from robot.link import Link
from robot.poses import REST, Pose, motion_json, paced
from robot.wire import DEFAULT_PORT, MAX_WAV_BYTES, Command, wav_duration_s

_PLAYER_START_S = 0.2  # the robot never says that it has finished, so this is allowed on top of the sound's length
_FULL_STOP = (Command.STOP_WAV, Command.STOP_IDLE_MOTION, Command.STOP_MOTION, Command.STOP_POSE)


class Sota:
    def __init__(self, host: str, port: int = DEFAULT_PORT, *, timeout_s: float = 2.0) -> None:
        self._link = Link(host, port, timeout_s)
        self._last_command: asyncio.Task[None] | None = None
        self._halted = asyncio.Event()  # shared by the acts begun since the last halt

    async def check(self) -> dict[str, int]:
        if axes := await self._link.read_axes():
            return axes
        raise RobotError(f"The robot at {self._link} cannot read its servos. If it has just started, wait a moment.")

    async def perform(self, wav: bytes | None, gesture: Gesture | None) -> None:
        speech_s = 0.0 if wav is None else _playable_s(wav)
        await self._act(wav, speech_s, [] if gesture is None else poses_of(gesture, speech_s))

    async def rest(self) -> None:
        await self._act(None, 0.0, [Pose(500, REST)])

    async def halt(self) -> None:
        self._halted.set()
        self._halted = asyncio.Event()
        if straggler := self._under_way():
            await self._stop_everything()  # at once, since a slow upload may take seconds to land
            await asyncio.wait([straggler])
        await self._stop_everything()

    async def _stop_everything(self) -> None:
        for command in _FULL_STOP:
            await self._link.send(command)

    async def _act(self, wav: bytes | None, speech_s: float, poses: list[Pose]) -> None:
        halted = self._halted
        if straggler := self._under_way():
            await asyncio.wait([straggler])
        # Any server can close a connection in silence: only this answer shows that a robot is listening.
        motion = paced(poses, start=await self._link.read_axes())
        if wav is not None:
            await self._send(halted, Command.STOP_WAV)  # or two players would sound at once
        if motion:
            await self._send(halted, Command.STOP_IDLE_MOTION)  # it feeds the same servos
            await self._send(halted, Command.STOP_MOTION)  # only the newest motion can be stopped, so never queue one
        if wav is not None:
            await self._send(halted, Command.PLAY_WAV, wav)
            speech_s += _PLAYER_START_S
        if motion:
            await self._send(halted, Command.PLAY_MOTION, motion_json(motion))
        with suppress(TimeoutError):
            async with asyncio.timeout(max(speech_s, sum(pose.travel_ms for pose in motion) / 1000)):
                await halted.wait()

    async def _send(self, halted: asyncio.Event, command: Command, payload: bytes | None = None) -> None:
        if halted.is_set():
            return
        self._last_command = asyncio.create_task(self._link.send(command, payload))
        # A failure after the caller has gone is not news: the next command meets the same fault and reports it.
        self._last_command.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.shield(self._last_command)

    def _under_way(self) -> asyncio.Task[None] | None:
        return self._last_command if self._last_command and not self._last_command.done() else None


def _playable_s(wav: bytes) -> float:
    if len(wav) > MAX_WAV_BYTES:
        raise RobotError(f"The speech is too long for the robot: over {MAX_WAV_BYTES // 2**20} MiB of sound.")
    if duration_s := wav_duration_s(wav):
        return duration_s
    raise RobotError("The speech is not a PCM WAV file with sound in it.")
