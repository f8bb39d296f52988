"""The service: its settings, its store, its jobs and the Celery tasks that run them."""
