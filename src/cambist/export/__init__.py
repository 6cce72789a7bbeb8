"""Writes results out: CSV, XLSX, Beancount, ledger, and pages for a host. It calculates nothing."""
