"""The `vision` engine's learning: a starter, a ridge on what it misses, and a blend with votes."""
