"""The HTTP transports, with access checks, metrics and a log. They are imported only when used."""
