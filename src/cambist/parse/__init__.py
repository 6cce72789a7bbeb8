"""From what people type to assets, moments and amounts. Nothing here does I/O."""
