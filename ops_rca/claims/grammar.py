"""The little grammar that claims need, in English and Chinese. Everything here takes lower-case text."""

import re
from collections.abc import Iterator

from ops_rca.claims.vocabulary import pattern
from ops_rca_connectors.templates import PORT_NAME

LINKED = r"and|to|<?-+>?|–|→|/|和|与|跟|到|至"  # between the two ends of a link

_MARK = "[\ue000-\uf8ff]"
_OBJECT = rf"(?= ?(?:(?:the|an?|our|all|up)\b|{_MARK}))"
_BY = r"(?:caused|triggered|driven|explained|exhausted|filled|saturated|overloaded|overwhelmed|flooded|hammered|slowed"
_CAUSE_FOLLOWS = (
    rf"\b(?:because(?: of)?|due to|owing to|thanks to|{_BY}|starved|broken|hit|used up|eaten|consumed)(?: down| up)? by"
    r"|(?:an? )?(?:result|symptom|effect|consequence|victim) of|(?:results?|resulted|stems?|comes?|came) from"
    r"|(?:full|slow|exhausted|overloaded) from|(?:root )?cause(?: of [^,:]{1,60}?)?(?: is| was|:)|reason is)(?!\w)"
    r"|是?(?:因为|由于)|(?:根本)?(?:根因|原因)(?:是|在于|为|:)|源于|是由"
)
_CAUSE_PRECEDES = (
    r"\b(?:caus(?:ed|es|ing)|(?<=not )cause|(?<=n't )cause|trigger(?:ed|s|ing)|le(?:d|ads|ading) to"
    r"|result(?:ed|s|ing) in"
    r"|so(?! (?:slow|high|many|much|full))|therefore|hence|which|introduced|broke|made|mak(?:es|ing)|is why"
    r"|(?:is|are) (?:responsible|to blame) for)\b"
    rf"|\b(?:(?:exhaust|fill|overload|overwhelm|flood|hammer|slow|swamp|kill|load)(?:ed|s|ing)|(?:saturat|starv)(?:ed|es|ing)"
    rf"|cause(?= (?:it|this)))(?: down)?\b(?:{_OBJECT}|(?= (?:it|this)\b))"
    r"|导致|造成|引起|引发|致使|使得|所以|因此|拖慢|拖垮|压垮|打爆|把|(?:打满|占满|耗尽)了(?=[^,.;!?吗吧])"
)
_MERE_LINK = (
    r"\b(?:because(?: of)?|due to|owing to|thanks to|caus(?:ed|es|ing)(?: by)?|trigger(?:ed|s|ing)(?: by)?|broke"
    r"|le(?:d|ads|ading) to|result(?:ed|s|ing) in)\b|导致|造成|引起|引发|因为|由于"
)
_ZH_BLAME = r"是(?!不是|否)([^,]+?)(?:导致|造成|引起|引发)的|被([^,]+?)(?:打满|占满|耗尽|拖慢|拖垮|压垮|打爆)"
_DENIED_LINK = r"(?:\bnot|n't|\bnever|不是?|并非|没有?) ?(?:really |actually |what |being )?$"
_PREAMBLE = (
    r"^\W*(?:(?:i|we)(?: really)? (?:think|believe|suspect|guess|bet)|(?:isn't|wasn't|couldn't) (?=it|this|that|the)"
    r"|no doubt|maybe|probably|perhaps|it (?:looks|seems)(?: like| that)?|looks like|but|and|then|also|however)\b"
    r"|是不是|会不会|有没有|是否|难道不是|不会是|^\W*(?:我觉得|我认为|我怀疑|怀疑|可能|应该|估计|看起来|而是?|但是?)"
)
_ADVICE = (
    r"^\W*(?:please (?!check|verify)|let's |(?:we|you|i) (?:should|must|need to|could|can) "
    r"|(?:i |we )?(?:recommend|suggest)|(?:fix|recommendation|action|mitigation|solution|next steps?)\W*:"
    r"|(?:raise|restart|roll back|revert|scale|bump|increase(?! in| of)|reduce|add|consider|try) "
    r"|建议|请(?!求|问|检查|验证)|需要|可以把?|先把)"
)
_DENIAL = (
    r"\b(?:not|no|never|none|neither|nor|nothing|cannot|unlikely|doubt|false|wrong to)\b|n't|\bisnt\b|不|没|未|无|并非"
)
_INNER_DENIAL = (
    r" (?:not|never) (?:\w+ ){0,3}(?:exhaust|saturat|max|full|limit|cap|shut|disabled|used up)"
    r"|[没未]有?被?(?:关|禁|抖|打满)"
)
_CLEARED = (
    r"\b(?:fine|healthy|ok|okay|normal|innocent|unrelated|irrelevant|ruled? out|red herring|coincidence|headroom"
    r"|plenty|valid|stable|below (?:the|its) limit)\b|正常|健康|排除|充足|够用"
)
_OF_CAUSE = (
    r"\b(?:cause|culprit|blame|problem|issue|fault|reason|responsible|unrelated|irrelevant|innocent|ruled? out|herring"
    r"|to do with)\b|^\W*(?:it|this|that)(?:'s| is| was)(?: not|n't)|^\W*not\b|(?:think|doubt) it(?:'s| is)"
    r"|不是|并非|问题|原因|根因|无关|没关系|排除"
)
_BLAMING = (
    r"\b(?:it|this|that|there|s|t|is|isn|was|wasn|are|be|been|has|have|could|might|must|may|did|does|do|the|an?|our|of|at|on"
    r"|in|with|to|for|not|no|nothing|something|root|real|cause|culprit|blame|problems?|issues?|fault|faulty|broken|bad|wrong"
    r"|responsible|incident|outage|here|again|just|really|definitely|likely|most|service|server|side|device|link|between"
    r"|node|instance|acting|up|having|unhealthy|bottleneck|source|origin|itself)\b"
    r"|出了?|有|问题|故障|根因|原因|异常|坏了?|的锅|服务|设备|链路|之间|本身|关系?|就|是|的|了|吗|吧|呢|在|和|与|跟|这|它|又"
    r"|可能|应该|肯定|好像|估计"
)
_NOT_A_NAME = (
    r"it|this|that|there|what|everything|something|someone|somebody|nothing|nobody|which|who|one|we|they|peak|night|least"
    r"|all|once|times|scale|capacity|fault|max|maximum|limit|startup|prod|production|its|our|the|an?|some|each|every|both"
    r"|service|server|system|app|application|api|backend|client|pod|node|host|site|process|link|port|interface|path|device"
    r"|traffic|usage|rate|count|size|storm|loop|session|neighbou?r|rule|leak|mismatch|problem|issue|cause|culprit|query"
    r"|queries|requests?|calls?|users?|packets?|connections?|messages?|things|purpose|top|average|fire|recent|last|latest|time|wait|error|alert|data|evidence|logs?"
    r"|use|progress|general|effect|place|fact|total|time|short|upstream|outside|customers?|clients?|boot"
)
_NAME_ENDINGS = "svc|api|service|db|worker|server|consumer|gateway|sync|job"
_LOOKS_LIKE_A_NAME = (
    rf"(?<![\w./-])(?P<name>[a-z]\w*(?:[-.]\w+)*-(?:\d+|[a-z]|{_NAME_ENDINGS}))(?![\w-])",
    r"^\W*(?:the )?(?P<name>[a-z][\w-]+)(?='s| (?:service|svc|api|is|was|has|had|keeps|ran|went)\b)",
    r"^\W*是?(?![这那该某整我有])(?P<name>[\u4e00-\u9fff]{2,6}?)(?=服务|系统)",
    r"\b(?:at|on|of|the) (?P<name>[a-z][\w-]+)(?= (?:service|svc|api)\b)",
    r"\b(?:at|on|in|from|(?<=\0 )of) (?P<name>[a-z][\w-]+)\W*$",
)
_SUBJECT_OF_A_VERB = r" (?:service|svc|api|is|was|has|had|keeps|ran|went)\b|'s|\W*$|服务|系统"


def sentences(text: str) -> list[str]:
    """Without those that give advice."""
    return [part for part in re.split(r"[!?;。\n]|\.(?:\s|$)", text) if part.strip() and not is_advice(part)]


def cause_in(sentence: str) -> tuple[str, bool, bool]:
    """The part that names the cause, whether a causal word set it apart, and whether that word is denied."""
    blamed, is_causal, denied = sentence, False, False
    if hit := pattern(_ZH_BLAME).search(blamed):
        denied = blamed[: hit.start()].endswith("不") and not blamed[: hit.start()].endswith("是不")
        if "而是" not in blamed[hit.end() :]:
            blamed, is_causal = hit[1] or hit[2], True
    # Of "A because B because C", C is the cause. Of "not because B but because C", too.
    if hits := list(pattern(_CAUSE_FOLLOWS).finditer(blamed)):
        before, blamed, is_causal = blamed[: hits[-1].start()], blamed[hits[-1].end() :], True
        denied = bool(pattern(_DENIED_LINK).search(before)) and not before.endswith("是不")
        if not before.strip() and hits[-1][0] in ("because", "because of", "due to", "因为", "由于"):
            blamed = blamed.partition(",")[0]
    if (hit := pattern(_CAUSE_PRECEDES).search(blamed)) and _is_a_subject(blamed[: hit.start()]):
        if "而是" in blamed[hit.end() :]:
            return blamed, False, False
        blamed, is_causal = blamed[: hit.start()], True
    return blamed, is_causal, denied and is_causal


def effect_in(sentence: str, blamed: str) -> str:
    """The rest of a sentence that names a cause. A causal verb that says nothing of its own is left out."""
    return pattern(_MERE_LINK).sub(" ", sentence.replace(blamed, " , "))


def _is_a_subject(words: str) -> bool:
    """In "we exhausted the pool", nobody is blamed but the pool."""
    return not pattern(r"\W*(?:we|we've|it|something|someone|the (?:app|application|service))?\W*").fullmatch(words)


def clauses(sentence: str) -> list[str]:
    sentence = pattern(r"((?:^|,) ?(?:the )?\w+) and (?=\w+ (?:are|were|look))").sub(r"\1 & ", sentence)  # one subject
    joined = rf"(?<!{_MARK}) and (?!down\b)|(?<={_MARK}) and (?!{_MARK})"
    parts = pattern(
        rf",|:(?= )| - |—|{joined}|\b(?:but|while|or)\b|(?=\brather than|\binstead of)|而且|并且|(?=而是)|还是|或者?"
    )
    return [re.sub("^(rather than|instead of)", "not", part) for part in parts.split(sentence) if part.strip()]


def offers_a_choice(sentence: str) -> bool:
    return bool(pattern(r"\bor\b|还是|或").search(sentence))


def without_preamble(clause: str) -> str:
    return pattern(_PREAMBLE).sub("", pattern(_PREAMBLE).sub("", clause)).strip()


def is_advice(clause: str) -> bool:
    return bool(pattern(_ADVICE).search(clause))


def clears(text: str) -> bool:
    return bool(pattern(_CLEARED).search(text))


def denies(text: str) -> bool:
    """ "Not healthy" is no denial of a fault."""
    return bool(pattern(_DENIAL).search(pattern("不停|不断|不了|无法|不能").sub("", text))) != clears(text)


def inner_denial(phrase: str) -> str:
    """The denial in a phrase such as "connections are not exhausted"; "not enough connections" holds none."""
    return " not " if pattern(_INNER_DENIAL).search(phrase) else ""


def speaks_of_cause(clause: str) -> bool:
    return bool(pattern(_OF_CAUSE).search(clause))


def only_blames(rest: str) -> bool:
    """Whether the words around a name say no more than "it is to blame", or "it is not"."""
    for expression in (_CLEARED, _BLAMING, _DENIAL):
        rest = pattern(expression).sub(" ", rest)
    return not any(char.isalnum() for char in rest)


def aims_at(before: str) -> bool:
    return bool(pattern(r"(?:\b(?:on|against|to|for|towards?|into|hitting|hit|hits) (?:the )?|对|向)$").search(before))


def possible_names(rest: str) -> Iterator[re.Match[str]]:
    """Words that stand where an entity's name would, in a clause whose known words are blanked."""
    for expression in _LOOKS_LIKE_A_NAME:
        for hit in pattern(expression).finditer(rest):
            is_modifier = hit["name"].isalpha() and not pattern(_SUBJECT_OF_A_VERB).match(rest, hit.end("name"))
            known = f"{_NOT_A_NAME}|{_BLAMING}|{_CLEARED}|{PORT_NAME}"
            if not is_modifier and not pattern(known).fullmatch(hit["name"]):
                yield hit
