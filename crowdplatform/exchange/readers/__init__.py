"""Reading the files that requesters bring. Nothing here needs Django or a database.

A `Source` becomes a `Table` of text, whatever its format. A table of answers is reshaped by its
layout, read by column, and checked against its data. Every fault in a file is a `BadFile`.
"""
