"""Commands that the station turns down."""

from engine.errors import AizuError


class ConflictError(AizuError):
    """Not in the present state: the robot is stopped or busy, or the proposal is no longer pending."""


class UnknownProposalError(AizuError):
    """No recent proposal has that id."""


class TextError(AizuError):
    """A line that is empty or too long."""
