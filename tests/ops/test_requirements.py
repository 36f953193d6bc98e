import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from benchmarks.servers import ROOT


def test_no_release_is_admitted_that_is_older_than_the_one_tested():
    """An older release may have a fault that has since been mended, as Waitress 3.0.0 has."""
    pinned = "".join((ROOT / f"requirements{each}.txt").read_text() for each in ("", "-learn"))
    pins = dict(re.findall(r"^([\w-]+)==([\d.]+)", pinned, re.MULTILINE))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = [line for name in extras.keys() - {"test", "dev"} for line in extras[name]]
    too_low = [
        str(needed)
        for needed in map(Requirement, project["dependencies"] + lines)
        if max(Version(each.version) for each in needed.specifier if each.operator == ">=")
        < Version(pins[canonicalize_name(needed.name)].rstrip("."))
    ]
    assert too_low == []
