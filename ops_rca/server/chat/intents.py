"""What a message in a thread asks for."""

import re
from typing import Literal, NamedTuple

from ops_rca.model.audience import Language

Kind = Literal["help", "approve", "deny", "again", "why_not", "claim", "statement", "request"]

_CHANGED = (
    r"(?:deployed|released|rolled (?:out|back)|restarted|changed|upgraded|migrated|scaled|pushed|shipped|enabled"
    r"|disabled|reverted|failed over|rotated|an? (?:deploy|release|rollout|rollback|restart|upgrade|migration))"
)
# The first that matches wins. A group, where there is one, is the subject.
_PATTERNS: list[tuple[Kind, str]] = [
    ("help", r"|help|帮助|怎么用"),
    ("approve", r"approved?|批准"),
    ("deny", r"deny|denied|reject|拒绝|不批准"),
    ("again", r"(?:please )?(?:(?:check|look|run)(?: it)? again|re-?check|re-?run)(?: please)?"),
    ("again", r"is it (?:fixed|over|better)(?: now| yet)?"),
    ("again", r"请?(?:再|重新)(?:查|看|检查|排查|诊断)(?:一次|一下|一遍|看)?|(?:好|恢复)了[吗没]"),
    ("why_not", r"why (?:not|is it not|isn'?t it) (.+)"),
    ("why_not", r"(?:为什么|为啥|怎么)(?:不是|排除了?)(.+?)呢?"),
    ("claim", r"(?:is it|was it|could (?:it|this|that) be|(?:i think|maybe) it(?:'?s| is)|verify) (.+)"),
    ("claim", r"(?:是不是|会不会是|是否是?|可能是|我觉得是|怀疑是)(.+?)[吗吧]?"),
    ("claim", r"是(.+?)[吗吧]"),
    ("request", r"(?:why|what|how|did|has|have|who|is|are|should|can)\b.*|.*(?:为什么|为啥|吗|要不要).*"),
    ("statement", rf"(?:fyi\W*)?(?:we|i|they|someone|(?:\S+ ){{1,3}}(?:was|were|got))\b.*\b{_CHANGED}\b.*"),
    ("statement", r".*(?:发布|发版|上线|部署|回滚|重启|升级|扩容|缩容|变更|切换|改)[了过].*"),
    ("statement", r".*(?:我们|刚|做了|有).*(?:发布|发版|上线|部署|回滚|重启|升级|扩容|缩容|变更|切换).*"),
]


class Intent(NamedTuple):
    kind: Kind
    subject: str


def read_intent(text: str) -> Intent:
    words = " ".join(text[:500].replace("’", "'").split()).strip(" ?!.,:。？！，：")
    if re.fullmatch(r"(?:approved?|批准)\s*[?？]+", text.strip(), re.IGNORECASE):
        return Intent("request", words)  # asking whether to is not approving
    for kind, pattern in _PATTERNS:
        if match := re.fullmatch(pattern, words, re.IGNORECASE):
            return Intent(kind, match[1].strip() if match.groups() else words)
    return Intent("request", words)


def language_of(text: str, otherwise: Language) -> Language:
    """Either language may quote the other, in a name or a log line. A bare name, number or time tells nothing."""
    own_words = re.sub(r'"[^"]*"|“[^”]*”|「[^」]*」', " ", text)
    opens_in_english = re.match(r"\s*(?:why|what|how|is|was|are|did|could|we) .*\b[a-z]{2,}\W*$", own_words, re.I)
    if re.search(r"[一-鿿]", own_words):
        return "en" if opens_in_english else "zh"
    english = [word for word in own_words.split() if re.fullmatch(r"[A-Za-z'’]+[?!.,]*", word)]
    return "en" if len(english) >= 2 else otherwise
