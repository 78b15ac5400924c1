"""Alerts: what moved, why, and telling people once."""
