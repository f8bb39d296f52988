"""What `photojury send` does: read a source, send its events, or compare them with the service."""
