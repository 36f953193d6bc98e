"""A language model labels reviews, and people are asked where that is not enough.

    export CROWDPLATFORM_URL=http://127.0.0.1:8000
    export CROWDPLATFORM_TOKEN=$(crowdplatform token admin)
    python model_in_the_loop.py reviews.csv gpt-4o-mini results.csv

The site must have an endpoint for language models: see docs/guides/language-model.md.
"""

import sys

from crowdplatform.client import Client

reviews, model, results = sys.argv[1:]
project = Client().create_project("Reviews", labels=["positive", "negative"], budget=200)
project.import_files(reviews)
project.add_model(model).wait()
project.download("results.csv", results)
project.start()
print("To have people check the model, send them to", project.invite())
