"""Aggregation of tagged mentions: statistics, CSV tables, data frames and the HTML page."""
