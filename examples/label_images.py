"""From a folder of images to a file of results, through the REST API. Needs `requests`.

    export CROWDPLATFORM_URL=http://127.0.0.1:8000
    export CROWDPLATFORM_TOKEN=$(crowdplatform token requester)
    python label_images.py photos/ results.csv --labels cat dog

It prints a link to send to your workers, and waits until they have spent the budget. Each answers
an image once, so three answers an image take at least three workers.
"""

import argparse
import os
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import requests

IMAGES = {".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


def call(method, route, **options):
    reply = requests.request(
        method,
        f"{os.environ['CROWDPLATFORM_URL'].rstrip('/')}/api/v1/{route}",
        headers={"Authorization": f"Token {os.environ['CROWDPLATFORM_TOKEN']}"},
        timeout=600,
        **options,
    )
    if not reply.ok:
        sys.exit(reply.json()["error"]["message"])
    return reply


def wait_for(route, *states):
    while (thing := call("GET", route).json())["state"] not in states:
        time.sleep(1)
    return thing


def upload(project, folder):
    """Send the folder as one ZIP, so that each question's id is its path in the folder."""
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for path in sorted(folder.rglob("*")):
                if path.suffix.lower() in IMAGES:
                    archive.write(path, path.relative_to(folder))
        file.seek(0)
        started = call("POST", f"{project}imports/", files={"files": ("images.zip", file)}).json()
    ended = wait_for(f"{project}imports/{started['id']}/", "done", "failed", "cancelled")
    if ended["state"] != "done":
        sys.exit(ended["error"] or "The import was cancelled.")


def main():
    parser = argparse.ArgumentParser(description="Have a folder of images labelled.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--labels", nargs="+", required=True)
    parser.add_argument("--answers-per-image", type=int, default=3, help="on average")
    options = parser.parse_args()
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")

    settings = {"name": options.folder.resolve().name, "labels": options.labels, "budget": 0}
    project = f"projects/{call('POST', 'projects/', json=settings).json()['id']}/"
    upload(project, options.folder)

    # An answer costs 1 unless you set a price, so the budget counts answers.
    images = call("GET", project).json()["question_count"]
    call("PATCH", project, json={"budget": images * options.answers_per_image})
    call("POST", f"{project}start/")
    link = call("POST", f"{project}invitations/").json()["url"]
    print(f"Send your workers to {link}", flush=True)

    wait_for(project, "finished")
    options.results.write_bytes(call("GET", f"{project}results.csv").content)
    print(f"Wrote {images} results to {options.results}")


if __name__ == "__main__":
    main()
