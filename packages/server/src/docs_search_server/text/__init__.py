"""Pure functions over text: folding, words, and Markdown structure."""
