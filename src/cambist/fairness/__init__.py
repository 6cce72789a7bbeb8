"""Shares one process between its callers: who is being served, how much each may hold, and who goes first."""
