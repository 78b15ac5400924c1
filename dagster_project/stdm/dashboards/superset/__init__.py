"""The dashboards in Apache Superset: a bundle to import, and a server of our own."""
