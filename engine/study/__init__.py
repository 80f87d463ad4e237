"""Training and evaluation of the recognizer."""

EPISODES, STEPS = 100_000, 6000  # behind the shipped weights
