"""From a model's posterior to the chance that a result is right, for every kind of field.

`shared_errors` measures how far workers go wrong together, and `calibration` allows for that.
`checks` corrects the outcome, by people's answers for content and by an audit for everything.
"""
