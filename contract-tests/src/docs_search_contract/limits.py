"""What `limit` does to a search: advice at the core level, a demand at the strict one."""

from docs_search_contract.library import Library


def expect_limits(library: Library, crowd: str) -> None:
    for limit, hits in (("", 20), (3, 3), (0, 1), (-5, 1), (50, 50), (1000, 50)):
        found = library.search(crowd, **({"limit": limit} if limit != "" else {}))
        found.same("the number of hits", len(found.paths("results")), hits)
