"""The store: its schema, opening and publishing it, and every query."""
