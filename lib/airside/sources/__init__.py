"""One module for each public source, and the simulator.

A study's source has `FOLDER`, its folder under `AIRSIDE_DATA` (or None), and `load(**options)`, which returns tables by
kind, in the documented columns and not yet cleaned.
"""
