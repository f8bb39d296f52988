"""Ratings files, read as people really save them. Importing this needs no numpy."""

from photojury.ratings.reading import read_ratings
from photojury.ratings.records import Ratings

__all__ = ["Ratings", "read_ratings"]
