"""The folders of documents, behind one facade: `library.Library`."""
