"""The robot's voices."""
