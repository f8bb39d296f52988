"""Elimination lists: surplus copies first, then the weak photos whose loss costs least."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from photojury.learning.model import Summary
from photojury.lists import copies, duplicates, least_loss
from photojury.lists.candidate import Candidate
from photojury.lists.reasons import describe, percent, rating
from photojury.lists.reencoding import supersedes
from photojury.lists.results import EliminationList, Entry, Exclusion, Ledger, how_short
from photojury.lists.rules import Elimination, require_count
from photojury.units import format_duration, format_size

NOT_NEEDED = Exclusion("not_needed", "It could go, but the list is complete without it.")


def why_not(
    candidate: Candidate, rules: Elimination, summary: Summary, now: datetime
) -> Exclusion | None:
    """The first rule that spares this photo alone. A surplus copy overrides the last two."""
    verdict = candidate.verdict
    if spared := _spared(candidate, rules, now):
        return spared
    if rules.spare_above_median and verdict.score > summary.median:
        median = rating(summary.median, summary.scale)
        return Exclusion("above_median", f"It scores above the median, which is {median}.")
    if not verdict.may_cull:
        chance = percent(verdict.chance_high)
        return Exclusion("gate", f"Its chance of being rated high, {chance}, is too great to risk.")
    return None


def choose(
    candidates: Sequence[Candidate],
    rules: Elimination,
    summary: Summary,
    now: datetime,
    *,
    bytes_over: int | None = None,
    top: int | None = None,
) -> EliminationList:
    """The list ends once it covers `bytes_over` or has `top` photos, whichever is given."""
    if top is not None:
        require_count("top", top)
    if bytes_over is not None:
        bytes_over = max(bytes_over, 0)
    exclusions = {photo.id: why_not(photo, rules, summary, now) for photo in candidates}
    owners = _by_owner(candidates) if rules.copies_first and bytes_over != 0 else []

    keeper_of: dict[str, Candidate] = {}
    for photos in owners:
        keeper_of |= copies.keepers(photos, lambda photo: bool(_spared(photo, rules, now)))
    surplus = sorted(
        (photo for photo in candidates if photo.id in keeper_of),
        key=lambda photo: (photo.content != keeper_of[photo.id].content, -photo.bytes, photo.id),
    )
    if bytes_over is not None:
        surplus = least_loss.first_to_cover(surplus, bytes_over)
    entries = [_surplus_entry(photo, keeper_of[photo.id]) for photo in surplus[:top]]

    weak = [p for p in candidates if not exclusions[p.id] and p.id not in keeper_of]
    best_of: dict[str, Candidate] = {}
    for photos in owners:
        best_of |= _best_frames([photo for photo in photos if photo.id not in keeper_of])
    kept_for = {best_of[photo.id].id: photo.id for photo in weak if photo.id in best_of}
    kept_for |= {entry.keeper: entry.id for entry in entries if entry.keeper is not None}
    weak = sorted(
        (photo for photo in weak if photo.id not in kept_for),
        key=lambda photo: (photo.verdict.score, photo.id),
    )
    if bytes_over is not None:
        cover = least_loss.first_to_cover if summary.engine.name == "paper" else least_loss.cover
        weak = cover(weak, bytes_over - sum(entry.bytes for entry in entries))
    room = None if top is None else top - len(entries)
    entries += [_weak_entry(photo, best_of.get(photo.id), summary) for photo in weak[:room]]

    ledger, listed = Ledger(), {entry.id for entry in entries}
    for photo in (photo for photo in candidates if photo.id not in listed):
        if exclusions[photo.id] is None and (other := kept_for.get(photo.id)) is not None:
            words = f"It is the one to keep of a group that includes {other}."
            ledger.pass_over(photo, Exclusion("keeper", words, other))
        else:
            ledger.counts[(exclusions[photo.id] or NOT_NEEDED).rule] += 1
    shortfall = _shortfall(entries, ledger, bytes_over, top)
    return EliminationList(
        entries, top, ledger.left_out(), ledger.passed_over, shortfall, bytes_over
    )


def _spared(photo: Candidate, rules: Elimination, now: datetime) -> Exclusion | None:
    """The rules that hold even for a surplus copy."""
    if photo.protected:
        return Exclusion("protected", "It is protected.")
    if photo.pinned:
        return Exclusion("pinned", "An editor has pinned it.")
    if photo.featured:
        return Exclusion("featured", "It is on a front page.")
    if rules.spare_favourites and photo.favourites:
        return Exclusion("favourite", "It is someone's favourite.")
    uploaded_at = None if photo.imported else photo.uploaded_at
    if rules.grace and uploaded_at and now - uploaded_at < rules.grace:
        return Exclusion("grace", f"It was uploaded in the last {format_duration(rules.grace)}.")
    return None


def _by_owner(photos: Iterable[Candidate]) -> list[list[Candidate]]:
    owned = defaultdict(list)
    for photo in photos:
        owned[photo.owner].append(photo)
    return [photos for photos in owned.values() if len(photos) > 1]


def _best_frames(photos: Sequence[Candidate]) -> dict[str, Candidate]:
    """For each photo that has a better near-duplicate, the best of its group."""
    ranked = sorted(photos, key=lambda photo: (-photo.verdict.score, photo.id))
    groups = defaultdict(list)
    for photo, leader in zip(ranked, duplicates.leaders(ranked), strict=True):
        groups[leader].append(photo)
    best_of: dict[str, Candidate] = {}
    for best, *others in groups.values():
        group = [best, *others]
        for photo in others:  # a small copy may outscore its original, but does not replace it
            if photo.content != best.content and supersedes(photo, best):
                best = photo
        best_of |= {photo.id: best for photo in group if photo is not best}
    return best_of


def _surplus_entry(copy: Candidate, keeper: Candidate) -> Entry:
    if copy.content == keeper.content:
        what = "An exact copy"
    elif copy.traits.width < keeper.traits.width:
        what = f"A smaller copy ({copy.traits.width}x{copy.traits.height})"
    else:
        what = "A re-encoded copy"
    return Entry.of(copy, "surplus", f"{what} of {keeper.id}, which is kept.", keeper.id)


def _weak_entry(photo: Candidate, best: Candidate | None, summary: Summary) -> Entry:
    chance = percent(photo.verdict.chance_high)
    reason = f"{describe(photo, summary)} Its chance of being rated high is {chance}."
    if best is None:
        return Entry.of(photo, "weak", reason)
    return Entry.of(photo, "weak", f"{reason} It is much like {best.id}, which is kept.", best.id)


def _shortfall(
    entries: Sequence[Entry], ledger: Ledger, bytes_over: int | None, top: int | None
) -> str | None:
    if bytes_over is not None:
        missing = bytes_over - sum(entry.bytes for entry in entries)
        words = f"The list leaves {format_size(missing)} of {format_size(bytes_over)} still to free"
        return ledger.shortfall(words) if missing > 0 else None
    if top is not None and len(entries) < top:
        return ledger.shortfall(how_short(len(entries), top))
    return None
