"""Search by meaning: a vector for each passage, made in the background and kept by content.

Throughout, a passage's *content* is a number: the index's hash of its title, heading and text.

`options`, `nearness` and `store` need only the standard library. The rest needs the extra
`meaning`, and is imported only when the feature is on. Start at `service.Meaning`.
"""
