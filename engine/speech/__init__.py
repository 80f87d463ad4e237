"""The robot's ears and voices."""
