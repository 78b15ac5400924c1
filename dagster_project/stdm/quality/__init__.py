"""The guard: what must be true of a delivery before any model sees it."""
