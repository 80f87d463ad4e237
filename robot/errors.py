"""Faults of the robot, or of what it was asked to do."""


class RobotError(Exception):
    """Its message names the cause and is shown as it stands, without a traceback."""
