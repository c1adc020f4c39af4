"""Whatever can be said in English can be said in Chinese, with the same blanks."""

import ast
import re
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest
import yaml

import ops_rca
import ops_rca_connectors
from ops_rca.claims.vocabulary import topics_for
from ops_rca.knowledge.catalogue import shipped_mechanisms
from ops_rca.knowledge.roles import Roles
from ops_rca.model.audience import addressing
from ops_rca.model.checks import Place
from ops_rca.report.phrases import HAN, MESSAGES, parts, phrase, phrases
from ops_rca.report.wording import catalogue, say
from ops_rca.runs.signs import HARD, SOFT
from ops_rca_connectors.query import SourceKind

# Where the code below the report writes English that a report or `explain` may show.
_FIELDS = {"reason", "purpose", "expected", "decision"}
_CALLS = {"lacking", "_gap", "SourceError", "_planned", "want", "Sign", "fail"}


@pytest.fixture(scope="module")
def languages():
    english = catalogue()
    with addressing("zh"):
        return english, catalogue()


def blanks(text):
    return {(name, form) for _, name, form in parts(text) if name}


def test_every_message_has_a_translation(languages):
    english, chinese = languages
    assert sorted(english.keys() ^ chinese.keys()) == []


def test_a_translation_has_the_same_blanks(languages):
    english, chinese = languages
    assert [code for code in english.keys() & chinese.keys() if blanks(english[code]) != blanks(chinese[code])] == []


def test_a_translation_is_in_chinese(languages):
    def is_english(text):
        words = re.sub(r"\{.*?\}|`.*?`", "", text)
        return re.search(r"\b[a-z]{3}", words) and not re.search(f"[{HAN}]", words)

    assert [text for text in (*languages[1].values(), *phrases().values()) if is_english(text)] == []


@pytest.mark.parametrize("files", ["en/*.yaml", "zh/*.yaml", "zh/phrases/*.yaml"])
def test_nothing_is_worded_twice(files):
    trees = [yaml.compose(path.read_text(encoding="utf-8"), yaml.CSafeLoader) for path in MESSAGES.glob(files)]
    keys = Counter(key.value for tree in trees for key, _ in tree.value[1][1].value)
    assert keys and [key for key, count in keys.items() if count > 1] == []


def test_a_phrase_keeps_its_blanks():
    def names(text):
        return {name for name, _ in blanks(text)}

    assert [english for english, chinese in phrases().items() if names(english) != names(chinese)] == []


def test_every_title_remedy_and_term_has_a_translation():
    mechanisms = shipped_mechanisms()
    texts = [role.title for role in Roles().known.values()] + [topic.title for topic in topics_for(mechanisms)]
    texts += [text for one in mechanisms for text in (one.title, one.remedy.operation, one.remedy.verify)]
    texts += [*get_args(SourceKind), *get_args(Place), *(kind.replace("_", " ") for kind in (*HARD, *SOFT))]
    texts += [name.replace("_", " ") for role in Roles().known.values() for name in role.settings]
    assert [text for text in texts if text not in phrases()] == []


def test_roles_that_differ_read_differently():
    """Or two pieces of evidence would become one, and the ids would depend on the language."""
    titles = {role.title for role in Roles().known.values()}
    assert [text for text, count in Counter(phrases()[title] for title in titles).items() if count > 1] == []


def reasons_in(path):
    source = path.read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(source)) if any(name in source for name in (*_FIELDS, *_CALLS)) else ():
        match node:
            case ast.keyword(arg=name, value=value) | ast.Assign(targets=[ast.Name(id=name)], value=value):
                values = [value] if name in _FIELDS else []
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=values) if name in _CALLS:
                pass
            case _:
                continue
        yield from (text for value in values for text in texts_in(value) if re.search("[a-z]+ [a-z]+", text))


def texts_in(node):
    """With `{}` for each blank."""
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=pieces):
            yield "".join(piece.value if isinstance(piece, ast.Constant) else "{}" for piece in pieces)
        case _:
            yield from (text for child in ast.iter_child_nodes(node) for text in texts_in(child))


def is_translated(reason):
    """As a whole, or, where it is put together at run time, in each of its pieces."""
    with addressing("zh"):
        if not re.search("[a-z]+ [a-z]+", phrase(reason.replace("{}", "7"))):
            return True
    return all(any(piece.strip(" .,:()") in key for key in phrases()) for piece in re.split(r"\{}|; ", reason))


def test_every_reason_of_a_source_or_of_the_loop_has_a_translation():
    folders = [Path(ops_rca.__file__).with_name(name) for name in ("agent", "claims", "runs")]
    paths = [path for folder in (*folders, Path(ops_rca_connectors.__file__).parent) for path in folder.rglob("*.py")]
    found = [(text, path.name) for path in paths for text in reasons_in(path)]
    assert len(found) > 100
    assert [(text, name) for text, name in found if not is_translated(text)] == []


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("only 500 of 2,000 series of web were read", "web 的指标序列共 2,000 个，只读取了 500 个"),
        (
            "a.csv: 1 of 9 rows could not be read (line 3: names no entity)",
            "a.csv：9 行中有 1 行无法解析（行 3：没有指明对象）",
        ),
        ("http://loki answered HTTP 500: the search timed out", "http://loki 返回 HTTP 500：the search timed out"),
        ("ValueError: a plug-in's own words; on two lines", "ValueError: a plug-in's own words; on two lines"),
    ],
)
def test_a_reason_is_translated_and_a_strangers_words_are_not(english, chinese):
    assert phrase(english) == english
    with addressing("zh"):
        assert phrase(english) == chinese


def test_chinese_is_spaced_towards_latin_and_not_towards_itself():
    with addressing("zh"):
        assert say("gist.up", title="MTU") == "MTU 增加"
        assert say("gist.up", title="延迟") == "延迟增加"
        assert say("naming", place="订单服务", what="慢查询") == "订单服务慢查询"
        assert say("naming", place="r1 eth0", what="MTU 不一致") == "r1 eth0 MTU 不一致"
