"""Ways to look at the marts. `boards` defines the dashboards; each BI tool has a translator."""
