"""Learn a community's taste in photos."""
