"""Whether to speak, with which intent, and in which words."""
