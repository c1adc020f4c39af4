"""Personal data: e-mail addresses, phone numbers and subscribers' identities."""

from ops_rca.agent.sensitive.rule import Rule, compiled, matching

# What follows the @ in systemd units, file names and cluster addresses.
_NOT_MAIL = (
    r"\.(?:service|socket|timer|target|slice|scope|mount|device|path|svc|internal|localdomain|cluster\.local"
    r"|png|jpe?g|gif|svg|js|css|json|ya?ml|log|conf)$|^(?:git|rabbit|emqx|ejabberd)@"
)
_PHONE_KEY = r"phone|mobile|msisdn|tel|caller|callee|sms to|手机号?码?|电话|号码"


def _is_phone(text: str) -> bool:
    return 8 <= sum(map(str.isdigit, text)) <= 15 and not compiled(r"\+?\d{4}-\d\d-\d\d").match(text)


RULES = (
    Rule(
        "email",
        "@|%40",
        (
            matching(
                r"(?a)(?<![\w.%+-])[-+]?(\w[\w.+-]{0,63}+(?:@|%40)(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)"
                r"(?![\w-]|\.\w|:\d)",
                lambda value: not compiled(_NOT_MAIL).search(value),
            ),
        ),
    ),
    Rule("imsi", "imsi|supi|imei", (matching(r"""(?i)(?:imsi|supi|imei)[-\s"'\\:=：\[(]{0,6}(\d{14,16})(?!\d)"""),)),
    # A bare number only with a common country and network code, since other ids have 15 digits too.
    Rule(
        "imsi",
        "",
        (matching(r"(?a)(?<![\w.-])((?:4600\d|4601[15]|31026|31041|31148|00101)\d{10})(?![\w-]|\.\d)"),),
        shape=r"(?:4600[0-9]|4601[15]|31026|31041|31148|00101)[0-9]{10}",
    ),
    Rule(
        "phone",
        "phone|mobile|msisdn|tel|calle|sms to|手机|电话|号码",
        (
            matching(
                rf"""(?i)(?:(?<![a-z])|(?=phone|mobile))(?:{_PHONE_KEY})(?:[_ -]?(?:number|num|no))?"""
                r"""[\s"'\\:=：]{0,6}"""
                r"(\+?\(?\d{1,15}+(?:\)?[ -]?\d{2,8}+){0,4})(?![.:]\d)",
                _is_phone,
            ),
        ),
    ),
    Rule(
        "phone",
        "",
        (matching(r"(?:用户|客户|user|customer)[ :=：]{0,3}(1[3-9]\d{9})(?!\d)"),),
        shape=r"[户r][ :=：]{0,3}1[3-9][0-9]{9}",
    ),
    # Not at the start of a line, where a plus marks an added line of a diff, nor a signed change in size or time.
    Rule(
        "phone",
        "",
        (
            matching(
                r"""(?a)(?<=[^\w\n.+-])(\+[1-9]\d{0,14}+(?:[ -]\(?\d{2,8}+\)?){0,4})"""
                r"(?![\w%]|[.:]\d| ?(?:bytes|[kKMG]i?B|[mnu]?s)\b)",
                lambda value: _is_phone(value) and sum(map(str.isdigit, value)) >= 11,
            ),
        ),
        shape=r"\+[1-9][0-9 (-]{7}",
    ),
    Rule(
        "phone",
        "",
        (matching(r"(?<![\w.-])((?:\([2-9]\d\d\) |[2-9]\d\d-)[2-9]\d\d-\d{4})(?![\w-])"),),
        shape=r"[ -][2-9][0-9]{2}-[0-9]{4}",
    ),
)
