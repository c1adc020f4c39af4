"""The bots' own phrases. The sentences of a report come from its checks and are in English."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "zh"]


@dataclass(frozen=True)
class Words:
    language: Language = "en"
    confirmed: str = "Cause confirmed"
    suspected: str = "Not confirmed"
    unknown: str = "Cause unknown"
    no_incident: str = "No incident seen"
    supported: str = "Supported"
    symptom: str = "A symptom, not the cause"
    refuted: str = "Refuted"
    undecided: str = "Cannot tell"
    reviewed: str = "Review of the change"
    facts: str = "Facts"
    chain: str = "Chain"
    leads: str = "Leads"
    missing: str = "Missing for a confirmation"
    ruled_out: str = "Ruled out"
    unknowns: str = "Still unknown"
    next_steps: str = "Next"
    evidence: str = "Evidence"
    read_as: str = "Read as: {reading}"
    statements: str = "Said by a person: a lead, not evidence"
    open_report: str = "Open the report"
    everything: str = "all entities"
    window: str = "{entity}, {start} to {end} ({zone})"
    times_in_utc: str = "The times below are in UTC."
    right_now: str = "Right now"
    looking: str = "Looking at {scope}."
    checking: str = "Checking that against {scope}."
    assumed_window: str = 'You named no time. To change it, reply with one, such as "since 14:00".'
    asked: str = "{person} asked: {text}"
    which_entity: str = "Which one do you mean? Reply with its number or name."
    which_symptom: str = "I found no entity in that. These look the most affected; reply with a number or a name."
    no_symptom: str = "I found no entity in that, and none stands out. Which one should I look at?"
    which_time: str = '"{words}" is too loose. From when? For example "yesterday 14:00" or "40m ago".'
    noted: str = "Noted as a person's statement: a lead, not evidence."
    not_finished: str = "The diagnosis has not finished yet; ask again when it has."
    still_open: str = "{entity} is not ruled out"
    is_cause: str = "{entity} is the confirmed cause"
    why_not: str = "Why not {entity}"
    failed: str = "No answer: {reason}"
    approval: str = "Approval needed"
    how_to_approve: str = 'An approver can reply "approve" or "deny".'
    approved: str = "Approved by {person}. Going on."
    denied: str = "Denied by {person}. Going on without that call."
    not_approver: str = "Only the configured approvers can decide this."
    nothing_paused: str = "Nothing is waiting for approval here."
    too_fast: str = "That is more messages than I take from one person in a minute. Try again shortly."
    busy: str = "Too many runs are waiting. Try again shortly."
    alerts: str = "{count} alerts in this incident"
    overflow: str = "Too many incidents at once, so these alerts, and any like them, get no diagnosis. Ask by name."
    joined: str = "More alerts seem to belong to this incident. If one does not, ask me about it by name."
    resolved: str = "All alerts of this incident have resolved."
    help: str = (
        'Ask like "why is order-sync slow since 14:00". Then, in the thread: "is it the pool?", '
        '"why not the database?", "check again" or "we deployed at 02:10".'
    )


_CHINESE = Words(
    language="zh",
    confirmed="根因已确认",
    suspected="尚未确认",
    unknown="原因未知",
    no_incident="未发现故障",
    supported="证据支持",
    symptom="是症状，不是根因",
    refuted="已被证据否定",
    undecided="无法判断",
    reviewed="变更评审",
    facts="事实",
    chain="因果链",
    leads="线索",
    missing="确认还缺少",
    ruled_out="已排除",
    unknowns="仍未知",
    next_steps="下一步",
    evidence="证据",
    read_as="理解为：{reading}",
    statements="人工陈述：仅作线索，不是证据",
    open_report="查看报告",
    everything="所有对象",
    window="{entity}，{start} 至 {end}（{zone}）",
    times_in_utc="以下时间为 UTC。",
    right_now="当前状况",
    looking="正在排查 {scope}。",
    checking="正在核对：{scope}。",
    assumed_window="你没有指定时间。如需修改，请回复时间，例如“从14:00开始”。",
    asked="{person} 提问：{text}",
    which_entity="你指的是哪一个？请回复序号或名称。",
    which_symptom="没有识别出排查对象。以下几个最可疑，请回复序号或名称。",
    no_symptom="没有识别出排查对象，也没有明显异常的对象。要排查哪一个？",
    which_time="“{words}”不够具体。从什么时候开始？例如“昨天下午3点”或“40分钟前”。",
    noted="已记为人工陈述：仅作线索，不是证据。",
    not_finished="排查还没有结束，请稍后再问。",
    still_open="{entity} 尚未排除",
    is_cause="{entity} 就是已确认的根因",
    why_not="为什么不是 {entity}",
    failed="没有结果：{reason}",
    approval="需要审批",
    how_to_approve="审批人可回复“批准”或“拒绝”。",
    approved="{person} 已批准，继续排查。",
    denied="{person} 已拒绝，跳过该调用继续排查。",
    not_approver="只有配置的审批人可以决定。",
    nothing_paused="这里没有等待审批的调用。",
    too_fast="一分钟内消息太多，请稍后再试。",
    busy="排队的任务太多，请稍后再试。",
    alerts="本次故障共 {count} 条告警",
    overflow="同时发生的故障太多，以下及类似告警不再自动排查。请按名称提问。",
    joined="以下告警似乎也属于本次故障。如有无关的，请按名称提问。",
    resolved="本次故障的告警已全部恢复。",
    help="可以这样问：“下单从14:00开始好慢”。之后在话题中追问：“是连接池吗？”“为什么不是数据库？”“再查一次”“我们02:10发布过”。",
)


def words_for(language: Language) -> Words:
    return _CHINESE if language == "zh" else Words()
