"""How accurate the default engine is: `python -m benchmarks.accuracy`."""
