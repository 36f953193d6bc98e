"""Finding questions by the words in their ids and columns."""
