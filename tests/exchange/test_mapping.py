"""A column's role comes from its name and its values. Where they leave a doubt, nothing is read."""

import pytest

from crowdplatform.exchange.readers.answers import AnswerReader, GoldReader
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Choices, Wanted, WantedField
from crowdplatform.exchange.readers.questions import guess_roles
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.uploads.source import BadFile
from tests.exchange.files import source

GOOD_OR_BAD = Wanted([WantedField(knows={"good", "bad"}.__contains__)])


def table(lines, name="file.csv"):
    return read_table(source(name, lines.replace(" / ", "\n")))


def mapped(lines, wanted=ANY_LABEL, reader=AnswerReader):
    roles = {role: column for column, role in reader(table(lines), wanted).mapping.items()}
    return " ".join(roles[role] for role in ("question", "worker", "label") if role in roles)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("id,photo,user,label / 1,x.png,a,hen / 2,x.png,b,hen / 3,y.png,a,fox", "photo user label"),
        ("id,doc_id,coder,code / 1,7,a,hen / 2,7,b,fox / 3,8,a,fox", "doc_id coder code"),
        ("id,tweet,rater,vote / 1,So it is,a,up / 2,So it is,b,up", "tweet rater vote"),
        (",spam,worker,label / 0,k,a,up / 1,k,b,up / 2,m,a,up / 3,m,b,up", "spam worker label"),
        (",id,user,mood / 0,7,a,up / 1,7,b,up / 2,8,a,down / 3,8,b,up", "id user mood"),
        ("annotation_id,id,user,label / 1,5,a,up / 2,5,b,up", "id user label"),
        (
            "task,item_id,worker,label / NLI,1,a,up / NLI,2,a,up / NLI,1,b,up",
            "item_id worker label",
        ),
        ("task,id,worker,label / NLI,1,a,up / NLI,2,a,up / NLI,3,a,up", "id worker label"),
        ("question,id,user,label / Is it?,1,a,up / Is it?,2,a,up / Is it?,1,b,up", "id user label"),
        ("id,seconds,worker,label / 1,3,a,up / 2,3,b,up", "id worker label"),
        ("item,who,label / 1,a,up / 1,b,up / 2,a,down", "item who label"),
        ("item,user_id,user_name,label / 1,,a,up / 1,,b,up", "item user_name label"),
        ("item,worker,truth,choice / 1,a,up,down / 1,b,up,down", "item worker choice"),
        ("item,worker,gold,mood / 1,a,up,down / 1,b,up,up", "item worker mood"),
        ("item,worker,correct_answer,given_answer / 1,a,up,down", "item worker given_answer"),
        ("item,worker,truth / 1,a,up / 1,b,down", "item worker truth"),
        ("item,user,answer,rating / 1,a,It is so.,4 / 1,b,It is so.,2", "item user rating"),
    ],
)
def test_the_question_worker_and_label_are_found(lines, expected):
    assert mapped(lines) == expected


def test_a_few_equal_texts_do_not_outweigh_ids():
    rows = " / ".join(f"{n},Text number {n or 1}.,w{n % 2},up" for n in range(20))
    assert mapped(f"id,text,worker,label / {rows}") == "id worker label"


def test_a_file_sorted_by_worker_is_studied_beyond_its_first_worker():
    rows = " / ".join(f"{n},{n % 900}.png,w{n // 900},up" for n in range(1800))
    assert mapped(f"id,image,worker,label / {rows}") == "image worker label"


def test_the_projects_labels_and_questions_settle_a_doubt():
    assert mapped("item,worker,shop,mood / 1,a,north,good", GOOD_OR_BAD) == "item worker mood"
    wanted = Wanted(has_questions={"x.png", "y.png"}.issuperset)
    assert mapped("id,image,truth / 1,x.png,up / 2,y.png,up", wanted, GoldReader) == "image truth"


@pytest.mark.parametrize(
    ("lines", "doubt"),
    [
        (
            "question_id,text,user,label / 1,So it is,a,up / 2,So it is,b,up",
            "“text” or “question_id”",
        ),
        ("item,worker,shop,mood / 1,a,north,good", "“shop” or “mood”"),
        ("item,worker,label,response / 1,a,up,up / 1,b,up,down", "“label” or “response”"),
    ],
)
def test_two_plausible_readings_are_refused_naming_both(lines, doubt):
    with pytest.raises(BadFile, match=doubt):
        mapped(lines)


def test_chosen_columns_win_and_may_go_by_number_where_there_is_no_header():
    lines = "7,ann,up / 7,bob,up / 8,ann,down"
    with pytest.raises(BadFile, match="“column 1” or “column 2”"):
        mapped(lines)
    reader = AnswerReader(table(lines), Wanted(choices=Choices("1", "2", {"label": "3"})))
    assert next(iter(reader))[:4] == (1, "7", "ann", "up")
    with pytest.raises(BadFile, match="chosen twice"):
        mapped(lines, Wanted(choices=Choices("1", "1", {"label": "3"})))


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("a.csv", "text,mood / It fits,good / It tore,bad / So so,NA", ["text"]),
        ("a.csv", "text,tags / It fits,\"['good']\" / It tore,\"['bad', 'good']\"", ["text"]),
        ("a.jsonl", '{"text": "It fits", "meta": {"x": ["good"]}}', ["text"]),
        ("a.csv", "text,label_id,expected,shop / It fits,1,1,north", ["text", "shop"]),
        ("a.csv", "question,answer / Why?,It is so.", ["question", "answer"]),
        ("a.csv", "id,text / 1,good / 2,bad", ["text"]),
        ("a.csv", "task,text / QA,It fits / QA,It tore", ["task", "text"]),
        ("a.csv", "annotation_id,annotator,id,mood,text,topic / 1,1,1,good,It fits,size", ["text"]),
        ("a.tsv", "INPUT:a\tGOLDEN:b\tHINT:text / It fits\tgood\tIt is good.", ["a"]),
    ],
)
def test_a_column_that_gives_the_answer_away_is_not_shown(name, content, shown):
    roles = guess_roles(recognise(table(content, name), GOOD_OR_BAD), GOOD_OR_BAD)
    assert [column for column, role in roles.items() if role == "shown"] == shown


def test_a_column_for_each_label_is_hidden():
    roles = guess_roles(table("text,cats.good,is_bad,sale / Warm.,1,false,1"), GOOD_OR_BAD)
    assert [name for name, role in roles.items() if role == "shown"] == ["text"]


def test_numbered_pairs_of_columns_give_each_answer_its_worker():
    pairs = table("item,worker_1,label_1,worker_2,label_2 / 1,a,up,b,down / 2,c,up,,")
    assert [row[1:4] for row in AnswerReader(pairs)] == [
        ("1", "a", "up"),
        ("1", "b", "down"),
        ("2", "c", "up"),
    ]
