"""Reading CSV, spreadsheets and JSON as tables of text."""
