import gzip
import subprocess
import sys

import pytest
from xopen import xopen

from ops_rca_connectors import InputError
from ops_rca_connectors.files.stream import utf8
from ops_rca_connectors.files.text import plain_key, read_json, read_text, read_toml, read_yaml
from tests.support.exports import write

DOCUMENTS = {
    "a.yaml": "name: 订单服务\nn: [1]\n",
    "a.JSON": '{"name": "订单服务",\n"n": [1]}',
    "a.toml": 'name = "订单服务"\nn = [1]\n',
}


def read_document(path):
    return {"yaml": read_yaml, "json": read_json, "toml": read_toml}[path.name.lower().split(".")[1]](path)


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "gb18030"])
def test_any_encoding_and_line_end(tmp_path, name, encoding):
    data = DOCUMENTS[name].replace("\n", "\r\n").encode(encoding)
    assert read_document(write(tmp_path / name, data)) == {"name": "订单服务", "n": [1]}
    assert read_document(write(tmp_path / f"{name}.gz", gzip.compress(data))) == {"name": "订单服务", "n": [1]}


@pytest.mark.parametrize("text", ["café Größe 5 µs\n", "Zürich-Süd, Köln\n"])
def test_western_text_is_not_taken_for_chinese(tmp_path, text):
    assert read_text(write(tmp_path / "a", text, "cp1252")) == text


def test_a_character_may_end_in_a_block_that_looks_like_ascii(tmp_path):
    text = "连接超时，请求失败 連 ok"
    data = text.encode("gb18030")
    assert data[-4:].isascii()
    assert b"".join(utf8(tmp_path, [data[:-4], data[-4:]])).decode() == text


def test_a_stray_byte_does_not_change_the_encoding(tmp_path):
    assert read_text(write(tmp_path / "a", "连接超时".encode() + b"\xff!")) == "连接超时\ufffd!"
    cut = "连接超时，请求".encode()[:-1] + "\n请求失败".encode()
    assert read_text(write(tmp_path / "b", cut)) == "连接超时，请\ufffd\n请求失败"


@pytest.mark.parametrize(("last", "encoding"), [("连接超时", "gb18030"), ("12 µs", "cp1252"), ("café", "utf-8")])
def test_one_foreign_word_far_down_a_coloured_log(tmp_path, last, encoding):
    text = "\x1b[32mINFO\x1b[0m handled a request\n" * 9000 + f"\0\0ERROR {last}\n"
    assert read_text(write(tmp_path / "a", text, encoding)) == text


def test_compression_is_told_from_the_content(tmp_path):
    with xopen(tmp_path / "a.zst", "wt") as file:
        file.write("a: 1")
    assert read_text((tmp_path / "a.zst").rename(tmp_path / "a")) == read_text(write(tmp_path / "b.gz", "a: 1"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "a: 1\nb: [\n", "line 3: not valid YAML"),
        ("a.yaml", "a:\n\tb: 1\n", "line 2: not valid YAML: indent with spaces"),
        ("a.yaml", "a: 1\nb: {c: 1}\na: 2\n", "line 3: the key 'a' is given twice"),
        ("a.yaml", "a: !!python/object/apply:os.getpid []", "line 1: not valid YAML"),
        ("a.yaml", "a: &a [*a]", "used inside itself"),
        ("a.yaml", "a: 2026-13-01", "not valid YAML: month"),
        ("a.json", '{\n"a": 1,,\n}', "line 2: not valid JSON"),
        ("a.json", '{"a": [1', "it ends early"),
        ("a.json", "", "is empty"),
        ("a.toml", "a = 1\nb = = 2\n", "line 2: not valid TOML"),
    ],
)
def test_errors_name_line_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_document(write(tmp_path / name, text))


def test_brackets_in_text_are_not_nesting(tmp_path):
    assert read_document(write(tmp_path / "a.json", '["\\"' + "[" * 500 + '"]')) == ['"' + "[" * 500]


def test_what_is_no_file(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)


def test_plain_key():
    assert {plain_key(key) for key in (" Root Cause ", "root-cause", "ROOT_CAUSE")} == {"root_cause"}


def test_small_files_need_no_heavy_import():
    code = "import sys, connectors.files.text; sys.exit(bool({'polars', 'numpy', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
