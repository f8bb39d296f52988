"""The work behind each Celery task, as plain functions that a test can call without a broker."""
