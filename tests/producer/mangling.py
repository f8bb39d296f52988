"""Hypothesis strategies that spoil a sound JSON document in one place."""

import copy

from hypothesis import settings
from hypothesis import strategies as st

FUZZ = settings(max_examples=400, deadline=None, derandomize=True, database=None)

TEXT = st.text(st.characters(exclude_categories=()), max_size=12) | st.sampled_from(
    ["\0", "\ud800", "x" * 9000, "%ff", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


@st.composite
def mangled(draw, documents):
    document = copy.deepcopy(draw(st.sampled_from(documents)))
    node, key = draw(st.sampled_from(list(_places(document))))
    action = draw(st.sampled_from(["replace", "replace", "remove", "add"]))
    if action == "remove":
        del node[key]
    else:
        node[draw(TEXT) if action == "add" and isinstance(node, dict) else key] = draw(VALUES)
    return document


def _places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from _places(child)


def storable(text):
    return b"\0" not in text.encode()
