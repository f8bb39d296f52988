"""From vectors and votes to a model. `fitting` is the way in."""
