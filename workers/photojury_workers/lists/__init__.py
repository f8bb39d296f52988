"""Lists as immutable versions: written with their outbox rows, and checked again at each read."""
