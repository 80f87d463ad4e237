"""The HTTP contract, one file per group of calls."""
