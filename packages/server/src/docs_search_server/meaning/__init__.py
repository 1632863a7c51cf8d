"""Search by meaning: a vector for each passage, made in the background and kept by content.

Throughout, a passage's *content* is a number: the index's hash of its title, heading and text.

`contents`, `nearness`, `options` and `store` work without the extra `meaning`. The rest needs it,
and is imported only when the feature is on. Start at `service.Meaning`.
"""
