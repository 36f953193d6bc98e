"""From a folder of images to a file of results, through the Python client.

    export CROWDPLATFORM_URL=http://127.0.0.1:8000
    export CROWDPLATFORM_TOKEN=$(crowdplatform token admin)
    python label_images.py photos/ results.csv --labels cat dog

It prints a link to send to your workers, and waits until they have spent the budget. Each answers
an image once, so three answers an image take at least three workers.
"""

import argparse
import sys
import time
from pathlib import Path

from crowdplatform.client import Client, Error


def label(folder, results, labels, answers_per_image):
    # People label every image. Without `learn=False`, a model would label those that it can.
    project = Client().create_project(folder.resolve().name, labels=labels, budget=0, learn=False)
    images = project.import_files(folder)["added"]  # Each question's id is its path in the folder.

    # An answer costs 1 unless you set a price, so the budget counts answers.
    project.update(budget=images * answers_per_image)
    project.start()
    print(f"Send your workers to {project.invite()}", flush=True)

    while project.read()["state"] != "finished":
        time.sleep(1)
    project.download("results.csv", results)
    print(f"Wrote {images} results to {results}")


def main():
    parser = argparse.ArgumentParser(description="Have a folder of images labelled.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--labels", nargs="+", required=True)
    parser.add_argument("--answers-per-image", type=int, default=3, help="on average")
    options = parser.parse_args()
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    try:
        label(**vars(options))
    except Error as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
