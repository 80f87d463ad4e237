"""Measurements of speed and accuracy, each run as a module from the project's root."""
