"""The one grammar for amounts, dates, periods, zones and assets. Nothing here does I/O."""
