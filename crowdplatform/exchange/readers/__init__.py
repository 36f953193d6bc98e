"""Reading the files that requesters bring. Nothing here needs Django or a database.

A `Source` becomes a `Table` of text, whatever its format. Questions, answers, predictions, gold
and taxonomies are each read from that. Every fault in a file is a `BadFile`.
"""
