"""The dashboards in a team's Metabase, put there through its API."""
