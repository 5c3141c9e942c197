"""The SQLite file: opening it, its tables, reading runs and appending to them."""
