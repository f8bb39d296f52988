"""The dashboard: server-rendered pages over the same queries, actions and events as the API."""
