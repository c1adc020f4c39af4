import pytest

from ops_rca.claims import levers
from ops_rca.claims.diffs import read_diff
from ops_rca_connectors.errors import InputError

GIT = """\
From 1 Mon Sep 17 00:00:00 2001
Subject: fix

- raise the limit
---
diff --git a/db.conf b/db.conf
index 1a..2b 100644
--- a/db.conf
+++ b/db.conf
@@ -1,3 +1,3 @@
 port = 5432
-# was enough once
-max_connections = 50
+# more
+max_connections = 200  # for now
\\ No newline at end of file
"""
STYLES = {
    "bare": "- max_connections = 50\n+ max_connections = 200",
    "git": GIT,
    "crlf and mark": "\ufeff" + GIT.replace("\n", "\r\n"),
    "fenced": "Here is my fix for the alert:\n```diff\n-max_connections=50\n+max_connections=200\n```",
    "indented": "    - max_connections: 50\n    + max_connections: 200",
    "unevenly pasted": "- max_connections: 50\n    + max_connections: 200",
    "quoted": "> -max_connections = 50\n> +max_connections = 200",
    "coloured": "\x1b[31m-max_connections = 50\x1b[m\n\x1b[32m+max_connections = 200\x1b[m",
    "typographic": "– max_connections：　50\n＋ max_connections：　200",
    "plain diff": "3c3\n< max_connections = 50\n---\n> max_connections = 200",
    "arrow": "max_connections 50 → 200",
    "json": '-  "max_connections": 50\n+  "max_connections": 200,',
    "one-line json": '-{"max_connections": 50, "port": 1}\n+{"max_connections": 200, "port": 1}',
    "flag": "-  - --max_connections=50\n+  - --max_connections=200",
    "sql": "-ALTER SYSTEM SET max_connections TO 50;\n+ALTER SYSTEM SET max_connections TO 200;",
    "xml": "-<max_connections>50</max_connections>\n+<max_connections>200</max_connections>",
    "variable": '@@ @@\n   - name: max_connections\n-    value: "50"\n+    value: "200"',
    "command": "-max_connections 50\n+max_connections 200",
}


def settings(diff):
    return [(edit.key, edit.old, edit.new) for edit in read_diff(diff)]


@pytest.mark.parametrize("style", STYLES)
def test_one_edit_in_every_style(style):
    assert settings(STYLES[style]) == [("max_connections", "50", "200")]


def test_lines_pair_by_setting_and_heading_not_by_position():
    diff = " [a]\n-x = 1\n-y = 2\n-gone = 3\n+y = 20\n+x = 10\n [b]\n-x = 5\n+x = 6\n+new = 7"
    assert settings(diff) == [
        ("x", "1", "10"),
        ("y", "2", "20"),
        ("gone", "3", None),
        ("x", "5", "6"),
        ("new", None, "7"),
    ]
    assert read_diff(diff)[3].context == ("[b]",)


def test_an_alert_rule_that_is_removed_whole_is_one_edit():
    (edit,) = read_diff("@@ @@\n rules:\n-  - alert: Lag\n-    expr: lag > 5\n-    for: 1m")
    assert (edit.key, edit.new, len(edit.text.splitlines())) == ("alert", None, 3)


@pytest.mark.parametrize(
    ("diff", "why"),
    [
        ("", "holds no edit"),
        ("please raise the limit", "holds no edit"),
        ("--- a/x\n+++ b/x\n@@ -1 +1 @@\n same", "holds no edit"),
        ("\n".join(f"+key{number} = 1" for number in range(501)), "501 edits"),
        ("+" * 1_000_001, "longer than"),
    ],
    ids=["empty", "prose", "context", "many", "long"],
)
def test_what_is_no_fix_is_refused_by_name(diff, why):
    with pytest.raises(InputError, match=f"fix.diff .*{why}"):
        read_diff(diff, "fix.diff")


@pytest.mark.parametrize(
    ("old", "new", "direction"),
    [
        ("900ms", "5s", "up"),
        ("90s", "1m", "down"),
        ("512Mi", "2Gi", "up"),
        ("512m", "1g", "up"),
        ("1,000", "200", "down"),
        ("-1", "3", "down"),
        ("app:7.9.0", "app:7.10.0", "up"),
        ("rate(x[5m]) > 100", "rate(x[5m]) > 300", "up"),
        ("5000", "10s", None),
        ("fast", "slow", None),
    ],
)
def test_values_are_compared_in_their_units(old, new, direction):
    assert levers.compared(old, new) == direction
