"""SQLite and its migrations. All SQL is here."""
