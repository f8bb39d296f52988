"""Each speed target, as a ratio of two timings taken side by side."""
