"""What the API, the dashboard and the commands ask of the service. Each takes one snapshot."""
