"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

WHOLE = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("content", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("fingerprint", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("traits", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("content", "fingerprint"),
    )
    op.create_table(
        "engines",
        sa.Column("fingerprint", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("weights", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("fingerprint"),
    )
    op.create_table(
        "erasures",
        sa.Column("kind", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("kind", "name"),
    )
    op.create_table(
        "extractions",
        sa.Column("photo", WHOLE, autoincrement=False, nullable=False),
        sa.Column("backfill", sa.Boolean(), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("unfinished", sa.Integer(), nullable=False),
        sa.Column("setbacks", sa.Integer(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("photo"),
    )
    op.create_index("extractions_by_age", "extractions", ["queued_at"])
    op.create_index("extractions_in_order", "extractions", ["backfill", "due"])
    op.create_table(
        "jobs",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("asked", WHOLE, server_default="0", nullable=False),
        sa.Column("answered", WHOLE, server_default="0", nullable=False),
        sa.Column("busy_until", sa.Double(), server_default="0", nullable=False),
        sa.Column("failed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("period", WHOLE, nullable=True),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "lists",
        sa.Column("version", WHOLE, autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("model", WHOLE, nullable=False),
        sa.Column("size", WHOLE, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("calibrated", sa.Boolean(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("left_out", sa.JSON(), nullable=False),
        sa.Column("period", WHOLE, nullable=True),
        sa.Column("bytes_over", WHOLE, nullable=True),
        sa.Column("shortfall", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("version"),
        sa.UniqueConstraint("kind", "subject", "period", name="one_list_a_period"),
    )
    op.create_index("lists_by_age", "lists", ["created_at"])
    op.create_index("lists_by_subject", "lists", ["kind", "subject", "version"])
    op.create_index(
        "one_current_list",
        "lists",
        ["kind", "subject"],
        unique=True,
        sqlite_where=sa.text("current = 1"),
        postgresql_where=sa.text("current"),
    )
    op.create_table(
        "models",
        sa.Column("version", WHOLE, autoincrement=False, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("setup", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("refitted_at", sa.Double(), nullable=False),
        sa.Column("changes", WHOLE, nullable=False),
        sa.Column("refitted_changes", WHOLE, nullable=False),
        sa.Column("photos", WHOLE, nullable=False),
        sa.Column("votes", WHOLE, nullable=False),
        sa.Column("revision", WHOLE, nullable=False),
        sa.Column("calibrated", sa.Boolean(), nullable=False),
        sa.Column("promoted", sa.Boolean(), nullable=False),
        sa.Column("figures", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "photos",
        sa.Column("key", WHOLE, autoincrement=False, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=True),
        sa.Column("voided", sa.Text(), nullable=True),
        sa.Column("uri", sa.Text(), nullable=True),
        sa.Column("preview_uri", sa.Text(), nullable=True),
        sa.Column("revision", sa.Text(), nullable=True),
        sa.Column("album", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("content", sa.Text(), nullable=True),
        sa.Column("stamps", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("protected", sa.Boolean(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("blocked", sa.Boolean(), nullable=False),
        sa.Column("backfill", sa.Boolean(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("favourites", WHOLE, nullable=False),
        sa.Column("tally_count", WHOLE, nullable=False),
        sa.Column("single_votes", WHOLE, nullable=False),
        sa.Column("changed", WHOLE, nullable=False),
        sa.Column("tally_mean", sa.Double(), nullable=False),
        sa.Column("owner", WHOLE, nullable=True),
        sa.Column("stated_bytes", WHOLE, nullable=True),
        sa.Column("bytes", WHOLE, nullable=True),
        sa.Column("uploaded_at", sa.Double(), nullable=True),
        sa.Column("first_uploaded_at", sa.Double(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.CheckConstraint("(state = 'absent') = (id IS NULL)", name="absent_photos_are_nameless"),
        sa.CheckConstraint("state IN ('absent', 'pending', 'ready', 'failed')", name="known_state"),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("hash"),
    )
    op.create_index(
        "blocked_photos",
        "photos",
        ["score", "key"],
        sqlite_where=sa.text("blocked = 1"),
        postgresql_where=sa.text("blocked"),
    )
    op.create_index(
        "photos_by_album",
        "photos",
        ["album", "score", "key"],
        sqlite_where=sa.text("album IS NOT NULL"),
        postgresql_where=sa.text("album IS NOT NULL"),
    )
    op.create_index("photos_by_change", "photos", ["changed", "key"])
    op.create_index("photos_by_content", "photos", ["content"])
    op.create_index("photos_by_owner", "photos", ["owner", "score", "key"])
    op.create_index("photos_by_state", "photos", ["state", "score", "key"])
    op.create_index("photos_by_upload", "photos", ["uploaded_at"])
    op.create_index(
        "pinned_photos",
        "photos",
        ["score", "key"],
        sqlite_where=sa.text("pinned = 1"),
        postgresql_where=sa.text("pinned"),
    )
    op.create_index(
        "protected_photos",
        "photos",
        ["score", "key"],
        sqlite_where=sa.text("protected = 1"),
        postgresql_where=sa.text("protected"),
    )
    op.create_table(
        "seen_events",
        sa.Column("hash", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("hash"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "showings",
        sa.Column("photo", WHOLE, autoincrement=False, nullable=False),
        sa.Column("feed", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("until", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("photo", "feed"),
    )
    op.create_index("showings_by_feed", "showings", ["feed", "until"])
    op.create_table(
        "site",
        sa.Column("key", WHOLE, autoincrement=False, nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("last_photo", WHOLE, nullable=False),
        sa.Column("last_user", WHOLE, nullable=False),
        sa.Column("last_list", WHOLE, nullable=False),
        sa.Column("last_model", WHOLE, nullable=False),
        sa.Column("pending", WHOLE, nullable=False),
        sa.Column("ready", WHOLE, nullable=False),
        sa.Column("failed", WHOLE, nullable=False),
        sa.Column("votes", WHOLE, nullable=False),
        sa.Column("changes", WHOLE, nullable=False),
        sa.Column("refit_since", WHOLE, nullable=False),
        sa.Column("erased_since", WHOLE, nullable=False),
        sa.Column("indexed_changes", WHOLE, nullable=False),
        sa.Column("indexed_photo", WHOLE, nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("live_model", WHOLE, nullable=True),
        sa.Column("default_quota", WHOLE, nullable=True),
        sa.Column("scale", sa.Text(), nullable=True),
        sa.Column("fingerprint", sa.Text(), nullable=True),
        sa.Column("next_fingerprint", sa.Text(), nullable=True),
        sa.Column("trained_on", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "thumbnails",
        sa.Column("photo", WHOLE, autoincrement=False, nullable=False),
        sa.Column("side", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("bytes", sa.Integer(), nullable=False),
        sa.Column("used_at", sa.Double(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("photo", "side"),
    )
    op.create_index("thumbnails_by_use", "thumbnails", ["used_at", "bytes"])
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        sa.UniqueConstraint("hash"),
    )
    op.create_table(
        "users",
        sa.Column("key", WHOLE, autoincrement=False, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=True),
        sa.Column("voided", sa.Text(), nullable=True),
        sa.Column("stamps", sa.Text(), nullable=False),
        sa.Column("ignore_votes", sa.Boolean(), nullable=False),
        sa.Column("never_feature", sa.Boolean(), nullable=False),
        sa.Column("has_quota", sa.Boolean(), nullable=False),
        sa.Column("needs_list", sa.Boolean(), nullable=False),
        sa.Column("usage", WHOLE, nullable=False),
        sa.Column("backfill_pending", WHOLE, nullable=False),
        sa.Column("quota", WHOLE, nullable=True),
        sa.Column("used", WHOLE, nullable=True),
        sa.Column("over", WHOLE, nullable=True),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("hash"),
    )
    op.create_index(
        "users_needing_a_list",
        "users",
        ["key"],
        sqlite_where=sa.text("needs_list = 1"),
        postgresql_where=sa.text("needs_list"),
    )
    op.create_index(
        "users_over_quota",
        "users",
        ["over", "key"],
        sqlite_where=sa.text("over IS NOT NULL"),
        postgresql_where=sa.text("over IS NOT NULL"),
    )
    op.create_table(
        "votes",
        sa.Column("photo", WHOLE, autoincrement=False, nullable=False),
        sa.Column("rater", WHOLE, autoincrement=False, nullable=False),
        sa.Column("rating", sa.Double(), nullable=True),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("counted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("photo", "rater"),
        sqlite_with_rowid=False,
    )
    op.create_index("votes_by_rater", "votes", ["rater"])
    op.create_table(
        "entries",
        sa.Column("list", WHOLE, autoincrement=False, nullable=False),
        sa.Column("photo", WHOLE, autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("keeper", WHOLE, nullable=True),
        sa.Column("keeper_content", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["list"], ["lists.version"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("list", "photo"),
    )
    op.create_index("entries_by_keeper", "entries", ["keeper"])
    op.create_index("entries_by_photo", "entries", ["photo", "list"])
    op.create_table(
        "exclusions",
        sa.Column("list", WHOLE, autoincrement=False, nullable=False),
        sa.Column("photo", WHOLE, autoincrement=False, nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("other", WHOLE, nullable=True),
        sa.ForeignKeyConstraint(["list"], ["lists.version"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("list", "photo"),
    )
    op.create_index("exclusions_by_other", "exclusions", ["other"])
    op.create_index("exclusions_by_photo", "exclusions", ["photo"])
    op.create_table(
        "model_files",
        sa.Column("version", WHOLE, autoincrement=False, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["version"], ["models.version"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "outbox",
        sa.Column("list", WHOLE, autoincrement=False, nullable=False),
        sa.Column("channel", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.CheckConstraint("state IN ('waiting', 'delivered', 'abandoned')", name="known_delivery"),
        sa.ForeignKeyConstraint(["list"], ["lists.version"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("list", "channel"),
    )
    op.create_index("outbox_in_order", "outbox", ["channel", "state", "due"])
