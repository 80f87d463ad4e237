"""From people to cue events: the vocabulary, the recognizer and the temporal filter."""
