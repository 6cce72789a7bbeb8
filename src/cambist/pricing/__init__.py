"""Finds the published figures for a route: bookings first, then the store, then the sources in order."""
