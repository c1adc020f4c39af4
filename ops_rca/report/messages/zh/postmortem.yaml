# The draft of a postmortem. These are Markdown.
version: 1
messages:
  draft.title: "故障复盘草稿：{title}"
  draft.summary: 概述
  draft.impact: 影响范围
  draft.timeline: "时间线（{zone}）"
  draft.trigger: 触发原因
  draft.actions: 处置措施
  draft.lessons: 经验教训
  draft.to_fill: _（待补充）_
  draft.impact.to_fill: _（待补充）_ 影响了谁、程度如何、持续多久。
  draft.lessons.to_fill: _（待补充）_ 哪些做得好，哪些需要改进，怎样才能更早发现。
  draft.not_established: 尚未查明。 _（待补充）_
  draft.opening.confirmed: "**根因已确认**：{headline}"
  draft.opening.suspected: "**尚未确认**：{headline}"
  draft.opening.unknown: "**原因未知**：{headline}"
  draft.opening.no_incident: "**未发现故障**：{headline}"
  draft.true_cause: "**事后记录的真实原因**：{cause}。{note}"
  draft.nothing_wrong: 并无故障
  draft.from: "根据诊断 {run} 起草。"
  draft.from_sources: "根据诊断 {run} 起草，数据来源：{sources}。"
  draft.time: 时间
  draft.event: 事件
  draft.noticed: "发现故障：{title}"
  draft.diagnosed: "完成诊断，结论：{verdict:phrase}"
  draft.change.tied: "{entity} 发生变更（与因果链相关）：{summary}"
  draft.change.untied: "{entity} 发生变更（未发现与因果链相关）：{summary}"
  draft.said: "{who}反馈（未核实）：{text}"
  draft.somebody: 有人
  draft.margin: "；实际开始时间最多可能早 {seconds:count} 秒"
  draft.recorded: 记录了真实原因
  draft.none: 无。
  draft.suspected: "疑似：{cause}"
  draft.leads: "待查线索：{leads}。"
  draft.unmet: "未能确认的原因：{rule}"
  draft.conflict: "数据源互相矛盾：{summary}"
  draft.entity: 对象
  draft.action: 措施
  draft.verify: 验证标准
  draft.owner: 负责人
  draft.recheck: "修复后可执行 {command} 复查各项证据。"
