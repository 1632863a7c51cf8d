"""Turns documents into what the page shows: inert HTML, and diffs."""
