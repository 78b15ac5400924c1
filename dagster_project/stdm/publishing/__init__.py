"""Copies of the published marts: in PostgreSQL, and as files."""
