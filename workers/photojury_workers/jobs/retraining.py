"""Fitting the next model, and letting it go live unless it is clearly worse."""

import json
import time
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from photojury.errors import CannotFit
from photojury.learning import fitting, model_file, promotion
from photojury.learning.model import Model
from photojury.options import Learning
from photojury.photos import Photos
from photojury.units import counted
from photojury_workers import engine_change
from photojury_workers.jobs import erasure
from photojury_workers.jobs.runs import Run
from photojury_workers.store import agenda, bulk, models, vectors
from photojury_workers.store.models import Version
from photojury_workers.store.site import Site
from photojury_workers.store.tables import extractions, photos

ALWAYS_REFIT_BELOW = 5_000
_REFIT_SECONDS = 86_400
_REFIT_SHARE = 0.25
_UPDATE_TEST_PHOTOS = 300


@dataclass(frozen=True)
class _Fit:
    model: Model
    test_on: Photos
    full: bool


def retrain(run: Run) -> str:
    service, learning = run.service, run.service.settings.learning
    with service.database.reading() as connection:
        site, record = Site.read(connection), models.live_record(connection)
        setup = _setup(connection, site, learning)
        unchanged = site.trained_on == _data_state(site, setup)
        updating = not unchanged and _may_update(site, record, setup)
    # Rewriting the old models is dear, so on a large site deleted photos wait for a full fit.
    erasure.erase(run, only_for_users=updating)
    if unchanged:
        return "Skipped: nothing has changed."

    with service.database.reading() as connection:
        site, live = Site.read(connection), service.live_model(connection)
        setup = _setup(connection, site, learning)
        try:
            quick = live and _may_update(site, live.record, setup) and _update(connection, live)
            fit = quick or _refit(connection, site, learning, live)
        except CannotFit as error:
            with run.writing() as writer:
                site.write(writer, trained_on=_data_state(site, setup))
            return f"No new model: {error}"
        comparison = _compare(fit, live, site, setup)
    return _save(run, fit, comparison, live, site, setup)


def _fingerprint(connection: sa.Connection, site: Site) -> str:
    """The next engine's, once no photo that is served still waits for its vector."""
    assert site.fingerprint
    if site.next_fingerprint is None or site.held:
        return site.fingerprint
    waiting = sa.exists().where(extractions.c.photo == photos.c.key, photos.c.state == "ready")
    return site.fingerprint if connection.scalar(sa.select(waiting)) else site.next_fingerprint


def _setup(connection: sa.Connection, site: Site, learning: Learning) -> str:
    return json.dumps([_fingerprint(connection, site), site.scale, asdict(learning)])


def _data_state(site: Site, setup: str) -> str:
    return f"{site.changes} {setup}"


def _may_update(site: Site, live: models.Record | None, setup: str) -> bool:
    return (
        live is not None
        and live.photos >= ALWAYS_REFIT_BELOW
        and live.setup == setup
        and live.refitted_changes >= site.refit_since
        and time.time() - live.refitted_at < _REFIT_SECONDS
    )


def _update(connection: sa.Connection, live: Version) -> _Fit | None:
    """Fold in only the photos that have changed, if they are few."""
    record = live.record
    since = photos.c.changed > record.changes
    if connection.execute(sa.select(sa.func.count()).where(since)).scalar_one() > (
        _REFIT_SHARE * record.photos
    ):
        return None
    model = fitting.update(live.model, vectors.photos_where(connection, record.fingerprint, since))
    if model is None:
        return None
    rated = photos.c.single_votes + photos.c.tally_count > 0
    sample = sa.select(photos.c.key).where(rated).order_by(photos.c.hash).limit(_UPDATE_TEST_PHOTOS)
    sampled = bulk.among(connection, photos.c.key, connection.scalars(sample))
    return _Fit(model, vectors.photos_where(connection, record.fingerprint, sampled), full=False)


def _refit(connection: sa.Connection, site: Site, learning: Learning, live: Version | None) -> _Fit:
    fingerprint = _fingerprint(connection, site)
    everything = vectors.photos_where(connection, fingerprint)
    if not everything:
        raise CannotFit("No photo has been analysed yet.")
    # A demanded refit owes nothing to history, not even the paper's frozen anchors.
    carries_on = live and live.record.refitted_changes >= site.refit_since
    previous = (
        live.model if live and carries_on and live.record.fingerprint == fingerprint else None
    )
    model = fitting.fit(everything, site.rating_scale, learning, previous)
    return _Fit(model, everything, full=True)


def _compare(fit: _Fit, live: Version | None, site: Site, setup: str) -> promotion.Comparison:
    if live is None:
        return promotion.Comparison(False, "The first model.")
    if live.record.refitted_changes < site.erased_since:
        return promotion.Comparison(False, "Not compared: the live model learnt from erased data.")
    if live.record.setup != setup:
        return promotion.Comparison(False, "Not compared: the engine or the settings have changed.")
    return promotion.compare(fit.model, live.model, fit.test_on)


def _save(
    run: Run,
    fit: _Fit,
    comparison: promotion.Comparison,
    live: Version | None,
    fitted: Site,
    setup: str,
) -> str:
    summary, data, now = fit.model.summary, model_file.to_bytes(fit.model), time.time()
    base = None if fit.full or live is None else live.record
    with run.writing() as connection:
        site = Site.read(connection)
        if summary.fingerprint not in site.fingerprints:
            return "Discarded: the engine changed during the fit."
        promoted = not (comparison.clearly_worse or site.held)
        verdict = f"{'A roll-back is held. ' if site.held else ''}{comparison.words}"
        version = models.add(
            connection,
            site,
            data,
            fingerprint=summary.fingerprint,
            engine=summary.engine.name,
            setup=setup,
            verdict=verdict,
            created_at=now,
            refitted_at=base.refitted_at if base else now,
            changes=fitted.changes,
            refitted_changes=base.refitted_changes if base else fitted.changes,
            photos=summary.photos,
            votes=summary.votes,
            calibrated=summary.calibrated,
            promoted=promoted,
            figures=summary.figures,
        )
        site.write(connection, trained_on=_data_state(fitted, setup))
        if promoted:
            models.go_live(connection, site, version, rescore=fit.full)
            if live is None or live.record.setup != setup or summary.votes > 2 * live.record.votes:
                agenda.request_lists(connection)
        models.drop_old_files(connection, site)
        record = models.live_record(connection)
        if promoted and summary.fingerprint != site.fingerprint:
            engine_change.complete(connection, site, summary.fingerprint)
    if promoted and record:
        run.service.models.remember(Version(record, fit.model))
    state = "is live" if promoted else "is not live"
    return f"Model {version}, of {counted(summary.photos, 'rated photo')}, {state}. {verdict}"
