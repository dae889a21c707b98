"""Operational states of airports, month by month: which one an airport is in, and which comes next."""
