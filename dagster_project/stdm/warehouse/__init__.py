"""The warehouse: built by dbt in a copy, and published by renaming the copy into place."""
