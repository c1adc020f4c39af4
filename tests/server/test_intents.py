import pytest

from ops_rca.server.chat.intents import language_of, read_intent


@pytest.mark.parametrize(
    ("text", "kind", "subject"),
    [
        ("is it the pool?", "claim", "the pool"),
        ("I think it’s DNS", "claim", "DNS"),
        ("是连接池吗？", "claim", "连接池"),
        ("会不会是证书过期", "claim", "证书过期"),
        ("Why not the database?", "why_not", "the database"),
        ("为什么不是数据库？", "why_not", "数据库"),
        ("check again", "again", None),
        ("is it fixed now?", "again", None),
        ("再查一次", "again", None),
        ("we deployed at 02:10", "statement", None),
        ("there was a rollout at 2am", "statement", None),
        ("我们02:10发布过", "statement", None),
        ("did we deploy anything?", "request", None),
        ("we should think about a change of plan", "request", None),
        ("why is checkout slow since we deployed", "request", None),
        ("Approve", "approve", None),
        ("批准", "approve", None),
        ("approve?", "request", None),
        ("do not approve", "request", None),
        ("不批准", "deny", None),
        ("", "help", None),
    ],
)
def test_intent(text, kind, subject):
    intent = read_intent(text)
    assert intent.kind == kind and subject in (None, intent.subject)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("checkout slow", "en"),
        ("why is 下单 slow?", "en"),
        ('checkout logs "连接超时" since 14:00', "en"),
        ("下单好慢", "zh"),
        ("checkout 报错 connection refused", "zh"),
        ("we-chat-gateway 很慢 timeout", "zh"),
        ("order-sync 14:00", None),
        ("2", None),
    ],
)
def test_a_message_has_the_language_of_its_own_words_or_else_the_usual_one(text, language):
    assert [language_of(text, usual) for usual in ("en", "zh")] == [language or "en", language or "zh"]
