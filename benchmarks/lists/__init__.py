"""How well the lists do on rated photos. Run `python -m benchmarks.lists`."""
