"""Airport operations research: capacity, taxi-out time and operational states."""
