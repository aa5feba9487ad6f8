"""The database: its engine, schema and migrations, and the tables that several services use."""
