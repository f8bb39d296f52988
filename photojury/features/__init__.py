"""From a photo's bytes to the numbers that are stored for it."""
