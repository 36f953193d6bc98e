"""Small taxonomies to edit, and what it means for one to be sound."""

import io
from collections import defaultdict

from PIL import ExifTags, Image

from taxonomy import building
from taxonomy.building import NewLabel
from taxonomy.labelset import LabelSet
from taxonomy.names import SEPARATOR, fold

NATURE = [
    "Animal",
    "Animal > Dog",
    "Animal > Dog > Pug",
    "Animal > Cat",
    "Animal > Other",
    "Plant",
    "Plant > Oak",
    "Plant > Other",
    "AC/DC",
]


def new_labels(paths):
    index = {path: number for number, path in enumerate(paths)}
    steps = (path.rpartition(SEPARATOR) for path in paths)
    return [NewLabel(name, index.get(parent, -1)) for parent, _, name in steps]


def grow(paths=NATURE):
    return building.create(new_labels(paths))


def large_labels():
    """20,000 labels: 100 families of 199 species."""
    families = [f"Family {family}" for family in range(100)]
    species = [f"Family {n // 199} > Species {n}" for n in range(19_900)]
    return new_labels(families + species)


def photograph(size=(40, 20)):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    file = io.BytesIO()
    Image.new("RGB", size).save(file, "JPEG", exif=exif)
    file.seek(0)
    return file


def id_of(taxonomy, text):
    return LabelSet.load(taxonomy.pk).find_id(text)


def paths_of(taxonomy):
    return LabelSet.load(taxonomy.pk).names.paths


def assert_sound(taxonomy):
    """The MPTT bounds say what the parent links say, and the taxonomy's own rules hold."""
    nodes = {node.pk: node for node in taxonomy.labels.order_by("lft")}
    children = defaultdict(list)
    for node in nodes.values():
        children[node.parent_id].append(node)

    def walk(node, left, level):
        assert (node.tree_id, node.lft, node.level) == (taxonomy.pk, left, level)
        names = [fold(child.name) for child in children[node.pk] if not child.merged_into_id]
        assert len(names) == len(set(names))
        if node.merged_into_id:
            assert not children[node.pk]
            assert nodes[node.merged_into_id].merged_into_id is None
        for child in children[node.pk]:
            assert child.retired or child.merged_into_id or not node.retired
            left = walk(child, left + 1, level + 1)
        assert node.rght == left + 1
        return node.rght

    [root] = children[None]
    assert walk(root, 1, 0) == 2 * len(nodes)
