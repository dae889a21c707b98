"""Taxi-out time: its unimpeded and additional parts, the NOA-XGBoost paper, and a forecast at pushback."""
