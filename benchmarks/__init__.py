"""Speed and accuracy, measured on the rated photo sets that lie beside the checkout."""

from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
