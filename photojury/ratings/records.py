"""What a ratings file says."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from photojury.ratings.names import resolve
from photojury.units import Scale, counted

_EXAMPLES = 5


@dataclass(frozen=True)
class Ratings:
    scale: Scale
    single: Sequence[tuple[str, str, float]] = ()
    """(photo, rater, rating): one for each photo and rater."""
    tallies: Sequence[tuple[str, float, int]] = ()
    """(photo, mean, count): one for each photo."""
    groups: Mapping[str, str] = field(default_factory=dict)
    """By photo. An evaluation keeps the photos of a group on one side of each split."""
    problems: Sequence[str] = ()
    """What was left out or assumed, each with its place and cause."""
    unmatched: Mapping[str, int] = field(default_factory=dict)
    """After `matched`: the names that fit no photo, each with its number of rows."""
    source: str = "the ratings"

    def matched(self, ids: Iterable[str]) -> Self:
        """These ratings under the photos' own ids. The others are counted in `problems`."""
        rows = Counter(record[0] for records in (self.single, self.tallies) for record in records)
        id_of, ambiguous = resolve({*rows, *self.groups}, ids)
        unmatched = {name: count for name, count in rows.items() if name not in id_of}
        problems = [
            f"{self.source}: {name!r} could be {' or '.join(map(repr, choices[:_EXAMPLES]))}. "
            "Write its whole path below the folder."
            for name, choices in sorted(ambiguous.items())
        ]
        if unmatched:
            examples = ", ".join(map(repr, list(unmatched)[:_EXAMPLES]))
            problems.append(
                f"{self.source}: no photo matches {counted(sum(unmatched.values()), 'rating')}, "
                f"for {examples}{' and others' if len(unmatched) > _EXAMPLES else ''}. "
                "Name each photo by its path below the folder."
            )
        return replace(
            self,
            single=latest_votes((id_of[p], r, v) for p, r, v in self.single if p in id_of),
            tallies=list(
                {id_of[p]: (id_of[p], m, n) for p, m, n in self.tallies if p in id_of}.values()
            ),
            groups={id_of[name]: group for name, group in self.groups.items() if name in id_of},
            problems=[*problems, *self.problems],
            unmatched=unmatched,
        )


def latest_votes(votes: Iterable[tuple[str, str, float]]) -> list[tuple[str, str, float]]:
    """Each rater's last vote on each photo, in the order in which those were cast."""
    latest: dict[tuple[str, str], tuple[str, str, float]] = {}
    for vote in votes:
        latest.pop(vote[:2], None)
        latest[vote[:2]] = vote
    return list(latest.values())
