"""Arrivals and departures per stand over the next three hours: ST-GTNet, its baselines and the default forecast."""
