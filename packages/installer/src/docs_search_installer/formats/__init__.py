"""Edits JSON, TOML and YAML by splicing text, so that every other byte stays as it was."""
