"""Alembic's entry point. `schema.py` supplies the connection, already in its transaction."""

from alembic import context

from accessio.shared.db.tables import whole_schema

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=whole_schema(),
    # SQLite alters a table only by copying it.
    render_as_batch=True,
)
context.run_migrations()
