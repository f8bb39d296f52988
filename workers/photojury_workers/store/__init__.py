"""SQL holds the truth. The same code runs on SQLite and PostgreSQL."""
