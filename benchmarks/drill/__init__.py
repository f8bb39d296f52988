"""A seeded drill: the real processes take a simulated site's events while things break."""
