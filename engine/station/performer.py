"""The one task that owns the robot. It voices approved lines one at a time, halts on demand, and checks on it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from engine.speech.voices import SpeechError, Voice
from engine.station.core import Core
from engine.station.ears import Ears
from engine.station.health import OK, Condition, PartState, failure
from engine.station.proposal import Proposal, State
from engine.station.warmup import Warmup
from robot.errors import RobotError
from robot.protocol import Robot

CHECK_EVERY_S = 2.0
VOICE_POLL_S = 0.05
FLOOR_POLL_S = 0.01


class Performer:
    def __init__(
        self, core: Core, voice: Voice, warmup: Warmup, robot: Robot, ears: Ears, clock: Callable[[], float]
    ) -> None:
        self.robot_condition = Condition(PartState.WAITING)
        self.delay_ms: float | None = None
        self._core = core
        self._voice = voice
        self._warmup = warmup
        self._robot = robot
        self._ears = ears
        self._clock = clock
        self._line_id: int | None = None
        self._job: asyncio.Task[None] | None = None
        self._halt_now = False
        self._halt_owed = False  # until one has reached the robot
        self._mid_gesture = False

    def notice(self, proposal: Proposal) -> None:
        """Drops what it is doing if that line was withdrawn, or if it is idle and a line is approved."""
        if proposal.state is State.INTERRUPTED:
            self._mid_gesture = True
            self.halt()
        elif proposal.id == self._line_id:
            if proposal.state in (State.EXPIRED, State.SUPERSEDED):
                self._drop_job()
        elif proposal.state is State.APPROVED and self._line_id is None:
            self._drop_job()

    def halt(self) -> None:
        self._halt_now = self._halt_owed = True
        self._drop_job()

    async def run(self) -> None:
        try:
            while True:
                if self._halt_now:
                    self._halt_now = False
                    await self._halt()
                    continue
                line = self._core.proposals.next_approved()
                self._line_id = line.id if line else None
                self._job = asyncio.create_task(self._voice_line(line) if line else self._idle())
                await asyncio.wait([self._job])
        finally:
            self._drop_job()

    async def retire(self) -> None:
        """After `run` has ended: leaves the robot silent and at rest."""
        with suppress(RobotError):  # one that cannot be reached must not hold up the exit
            await self._robot.halt()
            await self._robot.rest()

    def _drop_job(self) -> None:
        if self._job:
            self._job.cancel()

    async def _halt(self) -> None:
        if await self._succeeds(self._robot.halt()):
            self._halt_owed = self._halt_now
            self._ears.robot_stopped()

    async def _idle(self) -> None:
        if await self._succeeds(self._robot.check()):
            self.robot_condition = OK
            if self._halt_owed:
                await self._halt()
            if self._mid_gesture and not self._core.stopped:
                self._mid_gesture = not await self._succeeds(self._robot.rest())
        await asyncio.sleep(CHECK_EVERY_S)

    async def _voice_line(self, line: Proposal) -> None:
        proposals = self._core.proposals
        try:
            wav = await self._synthesise(line.text) if line.text else None
        except Exception as error:  # noqa: BLE001 - the operator is told, and the voice is loaded again
            fault = failure(error)
            if not isinstance(error, SpeechError):  # that is the line's fault, not the voice's
                self._warmup.report(fault)
            proposals.finish(line.id, State.FAILED, self._clock(), fault.detail)
            return
        while not self._core.may_begin(line, self._clock()):
            await asyncio.sleep(FLOOR_POLL_S)
        if not self._core.begin(line, self._clock()):
            return
        self.delay_ms = round((self._clock() - (line.approved_at or 0)) * 1000, 1)
        self._halt_owed = False  # a late one would cut into what is now wanted
        if line.text and wav:
            self._ears.robot_speaks(line.text, wav)
        if await self._succeeds(self._robot.perform(wav, line.gesture)):
            self.robot_condition = OK
            proposals.finish(line.id, State.SPOKEN, self._clock())
        else:
            self._halt_owed = self._mid_gesture = True
            self._ears.robot_stopped()
            proposals.finish(line.id, State.FAILED, self._clock(), self.robot_condition.detail)

    async def _synthesise(self, text: str) -> bytes:
        while self._warmup.condition.state is PartState.LOADING:
            await asyncio.sleep(VOICE_POLL_S)
        wav = await asyncio.to_thread(self._voice.speak, text)
        self._warmup.report(OK)
        return wav

    async def _succeeds(self, command: Awaitable[object]) -> bool:
        try:
            await command
        except Exception as error:  # noqa: BLE001 - the operator is told, and the robot is checked until it answers
            self.robot_condition = failure(error)
            return False
        return True
