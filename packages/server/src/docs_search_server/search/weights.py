"""The numbers that ranking uses at search time.

Those that are stored are in `index/strengths.py` and `index/fields.py`, and those for nearness in
`meaning.py`.
"""


class Weights:
    # A term's weight is its rarity, times one of these where it applies.
    weak_word: float = 0.2
    """A word such as `need` or `使用`, which many questions have whatever they are about."""
    guessed: float = 0.7
    """What stands for a word that the library lacks: a correction, completion or other form."""
    other_form: float = 0.25
    """Another form of a word that the library also has as it was typed."""
    synonym: float = 0.7
    """A word of the same meaning."""
    burst: float = 0.15
    """Favours a term that recurs in its documents. It is the exponent of passages per document."""
    part_of_name: float = 0.4
    """A part of a name such as `max_idle`, when the library has the whole name."""
    date: float = 1.5
    """A day or month. Its number alone, which counts too, is in many other dates."""
    seam: float = 0.35
    """A pair of Chinese characters that seems to join two words."""
    character: float = 0.5
    """A single Chinese character. A word has about two."""

    # A document gains these for each term, as shares of the term's weight.
    name: float = 2.0
    """For its strength in the title and path."""
    name_terms: float = 3
    """A query with more terms than this is less and less likely to be a title."""
    name_fading: float = 3
    """The power by which that likelihood falls."""
    name_in_prose: float = 0.5
    """The limit of `name` for several ordinary words. A title with just one of them says little."""
    together: float = 0.3
    """In an exact search, for two keywords that stand close."""

    # A document gains these once, as shares of the whole query's weight.
    is_the_name: float = 1.5
    """The query is its title, alias or file name."""
    own_page: float = 3.0
    """The query is a ticket or version, and its title and path spell that."""
    every_term: float = 0.8
    """It has every term of a short query."""
    every_term_in_name: float = 1.5
    """Its title and path have them all, and the query is not a question."""
    defines: float = 2.0
    """One of its headings is the query. The passage under that heading gains this too."""
    asked_by_heading: float = 3.0
    """A factor on that for a question, which no heading repeats word for word by chance."""
    introduces: float = 1.5
    """A list item, row or paragraph opens with the query, which is a name."""
    exact: float = 0.1
    """It holds every keyword as typed, and the query is not a question."""
    in_opening: float = 0.75
    """For the words of a short query that it opens with."""
    all_in_opening: float = 0.75
    """It opens with them all."""
    together_in_opening: float = 0.5
    """They stand side by side there."""
    feedback: float = 2.6
    """It has the telling words of the best short documents."""

    # A passage scores a term's weight for holding it, and these shares of the weight besides.
    heading: float = 0.2
    """The term is in its heading."""
    context: float = 0.75
    """It lacks the term, but the title or a heading over it has it."""

    # Each kind of score counts towards the other.
    passage_in_document: float = 0.3
    passage_in_document_if_long: float = 1.0
    """Any long document has most words of a long query somewhere, but few have them together."""
    document_in_passage: float = 0.2
    standing: float = 0.8
    """How much of a passage's claim to the reply's bytes follows its document's final score."""
    without_terms: float = 0.5
    """A document that is found by its name has its opening shown, as this share of the best."""
    neighbour: float = 0.35
    """A passage beside one of the best closes this share of the gap between their scores."""

    least_known: float = 0.25
    """A query is nonsense if the library knows less than this share of its weight."""
    least_score: float = 0.15
    """A document that lacks a keyword is left out below this share of the best score."""


WEIGHTS = Weights()
