"""Finds the photo that a name in a ratings file stands for."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

_DEEPEST_FOLDER = 32
_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")
_Comparison = tuple[Callable[[str], str], Callable[[str], str]]
"""How a name is spelled for it, and how an id is."""


def resolve(
    names: Iterable[str], ids: Iterable[str]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The id for each name that fits one, and the choices for each name that fits several."""
    names, ids = set(names), sorted(ids)
    by_path: list[_Comparison] = [
        (str, str),
        (_plain, _plain),
        (_folded, _folded),
        (_plain, lambda photo: _stem(_plain(photo))),
        (_folded, lambda photo: _stem(_folded(photo))),
    ]
    by_file_name: list[_Comparison] = [
        (_folded, lambda photo: posixpath.basename(_folded(photo))),
        (_folded, lambda photo: _stem(posixpath.basename(_folded(photo)))),
    ]
    found = _resolve({name: name for name in names}, ids, by_path + by_file_name)
    if any(found):
        return found
    # The names may all start above the photo folder, as absolute paths do.
    parts = {name: _plain(name).split("/") for name in names}
    shared = len(posixpath.commonprefix([path[:-1] for path in parts.values()]))
    for depth in range(1, min(shared, _DEEPEST_FOLDER) + 1):
        found = _resolve({name: "/".join(parts[name][depth:]) for name in names}, ids, by_path)
        if any(found):
            break
    return found


def _resolve(
    spellings: dict[str, str], ids: list[str], comparisons: list[_Comparison]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Tries ever looser comparisons. The first one that finds anything decides."""
    resolved, ambiguous = {}, {}
    for name_key, id_key in comparisons:
        if not spellings:
            break
        index = defaultdict(list)
        for photo in ids:
            index[id_key(photo)].append(photo)
        for name, spelling in list(spellings.items()):
            if choices := index.get(name_key(spelling)):
                del spellings[name]
                if len(choices) == 1:
                    resolved[name] = choices[0]
                else:
                    ambiguous[name] = choices
    return resolved, ambiguous


def _plain(name: str) -> str:
    """Without the differences that a reader cannot see, or that come from the system."""
    name = _ESCAPED_BYTE.sub(lambda byte: chr(int(byte[1], 16)), name)
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    return name.replace("\\", "/").removeprefix("./")


def _folded(name: str) -> str:
    return _plain(name).casefold()


def _stem(name: str) -> str:
    return posixpath.splitext(name)[0]
