"""The lake: every row ever admitted, as Parquet by table and day, listed in one manifest."""
