import json

import pytest

from tfadv import InputError
from tfadv.data.documents import Document, read_documents, read_test_documents

EXPECTED = [
    Document("a", "Café networks", 'They say "hi"; twice,\nand stop.', ("café networks", "it's, here")),
    Document("b", "", "No title.", ()),
]
RECORDS = [
    {"id": id_, "title": title, "abstract": body, "keywords": list(phrases)}
    for id_, title, body, phrases in EXPECTED
]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
CSV = """id,title,abstract,keywords
a,Café networks,"They say ""hi""; twice,
and stop.","café networks; it's, here;"
b,,No title.,
"""
GOOD = '{"text": "x", "keywords": ["x"]}\n'


def saved(folder, text, name="documents.txt", encoding="utf-8", newline="\n"):
    (folder / name).write_text(text, encoding, newline=newline)
    return folder / name


@pytest.mark.parametrize("text", [JSON_LINES, CSV])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_either_format_however_it_is_saved(tmp_path, text, encoding):
    assert read_documents(saved(tmp_path, text, encoding=encoding, newline="\r\n"), True) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        "\n\n".join(json.dumps(record, indent=2) for record in RECORDS),
        JSON_LINES.replace('"abstract"', '"Text"').replace('"keywords"', '"keyphrases"'),
        JSON_LINES.replace('"title": ""', '"title": null').replace("[]", "null"),
        CSV.replace("abstract,keywords", " Text , Keyword"),
        CSV.replace("café networks; it's, here;", """['café networks', ""it's, here""]"""),
        CSV.replace("café networks; it's, here;", """['café networks' ""it's, here""]"""),
        CSV.replace("café networks; it's, here;", """[""café networks"", ""it's, here""]"""),
    ],
)
def test_other_ways_to_write_the_same(tmp_path, text):
    assert read_documents(saved(tmp_path, text), True) == EXPECTED


def test_a_unicode_line_separator_does_not_end_a_record(tmp_path):
    assert read_documents(saved(tmp_path, '{"text": "a\u2028b"}'), False)[0].body == "a\u2028b"


def test_labels_are_optional_for_tagging_and_ids_default_to_places(tmp_path):
    path = saved(tmp_path, '{"text": "one"}\n{"text": "", "id": 0.5}\n{"text": "three"}')
    assert read_test_documents(path) == [
        Document(0, "", "one"),
        Document(0.5, "", ""),
        Document(2, "", "three"),
    ]
    assert read_test_documents(saved(tmp_path, CSV)) == EXPECTED
    assert not read_documents(saved(tmp_path, CSV), False)[0].keyphrases


def test_one_column_of_texts(tmp_path):
    path = saved(tmp_path, 'text\n"One, two"\nThree; four\n')
    assert [document.body for document in read_test_documents(path)] == ["One, two", "Three; four"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + '\n{"text": "cut\n' + GOOD, "line 3: the JSON is broken"),
        (GOOD + '{"text": "open"\n' + GOOD, "line 2: the JSON is broken"),
        (GOOD + '{"keywords": ["x"]}', "line 2: the field 'abstract' or 'text' is missing"),
        (GOOD + '{"text": "x", "tags": []}', "line 2: the field 'keywords' or .* has 'text', 'tags'"),
        (GOOD + "7", "line 2: '7' is not a JSON object"),
        (GOOD + '{"text": ["x"], "keywords": []}', "line 2: 'text' must be text"),
        (GOOD + '{"text": "x", "keywords": [1]}', "line 2: 'keywords' must be a list of texts"),
        (GOOD + '{"text": "\\ud83d", "keywords": []}', "line 2: 'text' holds half"),
        ("text,keywords\nx,\"['a', 'b\"\n", "line 2: 'keywords' must be a list"),
        ("title,keywords\nx,y\n", "line 2: the field 'abstract' or 'text' is missing"),
        ("text,keywords\n", "holds no documents"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_documents(saved(tmp_path, text), True)


def test_an_empty_field_gives_way_to_a_filled_one(tmp_path):
    record = {"abstract": "", "text": "body", "keywords": None, "keyphrases": ["a"]}
    assert read_documents(saved(tmp_path, json.dumps(record)), True) == [Document(0, "", "body", ("a",))]
