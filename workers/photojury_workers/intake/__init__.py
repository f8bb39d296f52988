"""Events come in here, over HTTP or from a Redis Stream, and are committed before any answer."""
