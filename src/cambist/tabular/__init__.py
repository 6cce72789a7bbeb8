"""Turns a CSV file or a workbook into `Entry` rows. It knows no rates. Start at `entries.py`."""
