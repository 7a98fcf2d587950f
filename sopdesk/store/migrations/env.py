from alembic import context

from sopdesk.store.tables import metadata

# Its naming convention names the constraints and indexes of every migration, so that must never change.
context.configure(connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
