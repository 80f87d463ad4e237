"""What a station needs of a robot."""

from typing import Protocol

from robot.gestures import Gesture


class Robot(Protocol):
    """Every method raises RobotError when the robot cannot be reached or understood."""

    async def check(self) -> dict[str, int]:
        """Each servo's angle in degrees, as proof that the robot is ready."""

    async def perform(self, wav: bytes | None, gesture: Gesture | None) -> None:
        """Speak and move together, and return when both are over. Cancelling ends the wait; `halt` ends the act."""

    async def halt(self) -> None:
        """Fall silent and hold still."""

    async def rest(self) -> None:
        """Move to the rest pose, and return once there."""
