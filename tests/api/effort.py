import os

#: `CROWDPLATFORM_THOROUGH_TESTS=1` turns the quick searches into ones that take minutes.
THOROUGH = bool(os.environ.get("CROWDPLATFORM_THOROUGH_TESTS"))
