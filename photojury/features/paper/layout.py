"""Where each value lies in a stored `paper` vector."""

import numpy as np

from photojury.photos import Floats

NAMES = tuple(f"f{number}" for number in range(1, 57))
FAMILIARITY = slice(NAMES.index("f8"), NAMES.index("f10"))
STORED_NAMES = tuple(name for name in NAMES if name not in NAMES[FAMILIARITY])
MAX_REGIONS = 16


def pack(features: Floats, shares: Floats, colours: Floats) -> Floats:
    signature = np.zeros((MAX_REGIONS, 4))
    signature[: len(shares)] = np.column_stack([shares, colours])
    return np.concatenate([features, signature.ravel()], dtype=np.float32)


def named(vector: Floats) -> dict[str, float]:
    """The stored features by name: f1 to f56, without f8 and f9."""
    return dict(zip(STORED_NAMES, vector[: len(STORED_NAMES)].tolist(), strict=True))


def signatures(vectors: Floats) -> Floats:
    """Each photo's regions as rows of (share of the area, L, u, v), padded with rows of zeros."""
    return vectors[:, len(STORED_NAMES) :].reshape(-1, MAX_REGIONS, 4)


def all_features(vectors: Floats, familiarity: Floats) -> Floats:
    """Each photo's f1 to f56, given its f8 and f9."""
    f8 = FAMILIARITY.start
    return np.hstack([vectors[:, :f8], familiarity, vectors[:, f8 : len(STORED_NAMES)]])
