import json

import pytest

from crowdplatform.exchange.readers.labels.taxonomy import read_labels
from crowdplatform.exchange.readers.uploads.source import BadFile
from taxonomy.names import LabelNames
from tests import factories
from tests.exchange.files import exported, load, source
from tests.exchange.test_tables import workbook

PATHS = ["Animal", "Animal > Other", "Plant", "Plant > Other", "Plant > Other > AC/DC"]
PARENTS = "label,parent\nAnimal,\nOther,Animal\nPlant,\nOther,Plant\nAC/DC,Plant > Other\n"
NESTED = {"Animal": ["Other"], "Plant": {"Other": ["AC/DC"]}}


def paths(content, name="labels.csv"):
    labels = read_labels(source(name, content))
    return LabelNames([x.name for x in labels], [x.parent for x in labels]).paths


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("parents.csv", PARENTS),
        ("Labels", PARENTS),
        ("untidy.csv", "My labels\n\n" + PARENTS.replace(",", ";").replace("parent", " Parent ")),
        (
            "ids.csv",
            "id,name,parent_id\n1,Animal,\n2,Other,1.0\n3,Plant,NULL\n4,Other,3\n5,AC/DC,4\n",
        ),
        ("paths.txt", "Animal > Other\nPlant>Other > AC/DC\n"),
        ("paths.csv", "path\nAnimal > Other\nPlant > Other > AC/DC\n"),
        ("levels.csv", "Level 1,Level 2,Level 3\nAnimal,Other,\nPlant,Other,\n,,AC/DC\n"),
        ("Labels", "Animal\n  Other\n\nPlant\n\tOther\n\t\tAC/DC"),
        ("outline.txt", "- Animal\r\n  - Other\r\n- Plant\r\n  - Other\r\n    - AC/DC\r\n"),
        ("outline.csv", 'Animal\n"  Other"\nPlant\n  Other\n    AC/DC\n'),
        (
            "stairs.xlsx",
            workbook(
                [["Animal"], [None, "Other"], ["Plant"], [None, "Other"], [None, None, "AC/DC"]]
            ),
        ),
        ("nested.json", json.dumps(NESTED)),
        (
            "children.json",
            json.dumps(
                [
                    {"name": "Animal", "children": ["Other"]},
                    {
                        "name": "Plant",
                        "children": [{"name": "Other", "children": [{"name": "AC/DC"}]}],
                    },
                ]
            ),
        ),
    ],
    ids=lambda value: str(value)[:14],
)
def test_every_form_gives_the_same_tree(name, content):
    assert paths(content, name) == PATHS


def test_a_typed_line_is_one_label_whatever_it_holds():
    typed = ["Label", "red, round", '"Yes"; mostly', ">50", "age >= 50", "007"]
    assert paths("\n".join(typed), "Labels") == typed


def test_a_parent_may_come_after_its_children_and_details_are_kept():
    content = "label,parent,description,synonyms\nDog,Animal,Barks,hound; cur\nAnimal,,,\n"
    dog, _ = read_labels(source("labels.csv", content))
    assert (dog.parent, dog.description, dog.synonyms) == (1, "Barks", ("hound", "cur"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,parent\nRoot,\nA,B\nB,A\n", "row 3: “A” is its own ancestor"),
        ("label,parent\nRoot,\nA,A\n", "row 3: “A” is its own ancestor"),
        ("label,parent\nRoot,\nDog,Animal\n", "row 3: The parent “Animal” is missing"),
        ("label,parent\nA,\nDog,A\ndog,A\n", "row 4: “dog” is listed twice; it is also in row 3"),
        ("A\n  x\n  X\n", "row 3: “A > X” is listed twice"),
        (PARENTS + "Moss,Other\n", "row 7: The parent “Other” could be several"),
        ("label,parent\nA,\n,A\n", "row 3: A label's name is blank"),
        ("Dog,Animal\nCat,Animal\n", "row 1: There are several columns"),
        (" > ".join("abcdefghij" * 4), "at most 30 levels"),
        ("label,parent\n" + "".join(f"n{n},n{n + 1}\n" for n in range(2000)), "at most 30 levels"),
        ("x" * 201, "at most 200 characters"),
        ("label,parent\n", "no labels"),
        ("", "no labels"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_taxonomy_is_refused_naming_the_row(content, message):
    with pytest.raises(BadFile, match=message):
        paths(content)


def test_files_call_an_ambiguous_label_by_its_path(requester):
    labels = read_labels(source("labels.csv", PARENTS))
    project = factories.project(requester, labels, questions=3, method="mv")
    answers = "task,worker,label\nq0,w,animal>other\nq1,w,Plant/Other\nq2,w,AC/DC\n"
    load(project, answers, "answers")
    assert [(row["label"], row["path"]) for row in exported(project, "results")] == [
        ("Animal > Other", "Animal > Other"),
        ("Plant > Other", "Plant > Other"),
        ("AC/DC", "Plant > Other > AC/DC"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", "# Taxonomy_Version: 3\n5 - Food, Drink\n9 - Food, Drink > Tea\n"),
        ("plain.txt", "# Taxonomy_Version: 3\nFood, Drink\nFood, Drink > Tea\n"),
        ("sheet.xlsx", workbook([[5, "Food, Drink"], [9, "Food, Drink", "Tea"]])),
        ("parents.tsv", "Unique ID\tParent\tName\n5\t\tFood, Drink\nX9\t5\tTea\n"),
        (
            "tiers.tsv",
            "Relational ID System\t\t\tTiered Categories\t\tExtension\n"
            "Unique ID\tParent\tName\tTier 1\tTier 2\t\n"
            "5\t\tFood, Drink\tFood, Drink\t\t\n9\t5\tTea\tFood, Drink\tTea\tSCD\n",
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_published_taxonomies_are_read_as_they_come(name, content):
    assert paths(content, name) == ["Food, Drink", "Food, Drink > Tea"]


def test_doccanos_labels_and_a_numbered_scale_are_flat_lists():
    labels = [
        {"id": 1, "text": "Tea", "suffixKey": "t"},
        {"id": 2, "text": "Jam", "suffixKey": None},
    ]
    assert paths(json.dumps(labels), "labels.json") == ["Tea", "Jam"]
    assert paths("1 - Poor\n2 - Fair\n", "scale.txt") == ["1 - Poor", "2 - Fair"]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("age > 50\nage <= 50", ["age > 50", "age <= 50"]),
        ("price>$9.99\nfree", ["price>$9.99", "free"]),
        ("Adult > age > 50 years\nChild", ["Adult", "age > 50 years", "Child"]),
        ("Year > 2020\nYear > 2021", ["Year", "2020", "2021"]),
        ("Size\nSize > 50", ["Size", "50"]),
        ("Tools > 3D printers", ["Tools", "3D printers"]),
    ],
)
def test_a_comparison_is_a_name_and_not_a_path(typed, names):
    assert [label.name for label in read_labels(source("Labels", typed))] == names
