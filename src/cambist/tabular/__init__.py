"""Reading, valuing and writing tables. Nothing imports this until a file is asked about."""
