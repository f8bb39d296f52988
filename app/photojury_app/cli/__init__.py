"""The `photojury` command. Modules import heavy libraries only inside their commands."""
