# The frame of a result on a terminal, in Markdown and in chat.
version: 1
messages:
  # How a result opens
  opening.confirmed: 根因已确认
  opening.suspected: 尚未确认，疑似
  opening.unknown: 原因未知
  opening.no_incident: 未发现故障
  answer.supported: 说法成立
  answer.symptom: 是症状，不是根因
  answer.refuted: 说法不成立
  answer.unknown: 无法判断
  text.review.all: 所有改动都针对根因；是否有副作用未经检查
  text.review.some: "{of} 处改动中只有 {count} 处针对根因"
  text.review.none: 没有证据表明任何一处改动针对根因
  edit.addresses_cause: 针对根因
  edit.masks_symptom: 只是掩盖症状
  edit.silences_alert: 只是屏蔽告警
  edit.unrelated: 与故障无关
  edit.unknown: 无法判断

  # Labels
  text.since: 开始时间
  text.window: 时间窗口
  text.next: 下一步
  text.if_so: 若属实
  text.done_when: 验证标准
  text.look: 排查命令
  text.incident: 故障
  text.read_as: 理解为
  text.why: 理由
  text.diagnosis: 诊断结论
  text.edits: 改动

  # Headings
  text.facts: 事实
  text.unmet: 未能确认的原因
  text.chain: 因果链
  text.chain_from: "始于 {entity} 的因果链"
  text.suspected_chain: 疑似因果链
  text.path: 受影响的路径
  text.request: 典型请求
  text.leads: 线索
  text.signals: 已检查的信号
  text.symptom: 症状
  text.model_words: 模型的原话（不是证据）
  text.ruled_out: 已排除
  text.conflicts: 数据矛盾
  text.unknowns: 尚不清楚
  text.actions: 其他处置建议
  text.notes: 备注
  text.queries: 查询语句
  text.checks: 证据（先列针对该说法的，再列诊断本身的）

  # Lines
  text.about: "{subject}：{text}"
  text.aside: "{text}（{aside}）"
  text.label: "**{label}**：{text}"
  text.tally: "{count} 处{result}"
  text.cited: "{text}（{id}，{bearing}）"
  text.since.at: "{at:dated}"
  text.since.early: "{at:dated}，比发现时间早 {lead:duration}"
  text.from_to: "{start} 至 {end}"
  text.nothing_to_fix: 这里无需处理。如果用户仍有感知，请换一个排查对象或时间窗口
  text.at_step: "{agent}，第 {step} 步"
  text.settle: "如何核实：{step}"
  text.more_unknowns: "另有 {count} 项，见 JSON 报告。"
  text.done: "验证标准：{when}"
  part.trigger: 触发
  part.propagation: 传导
  part.loop: 恶性循环
  part.symptom: 症状
  hop.in: "入口 {port}"
  hop.out: "出口 {port}"
  hop.fault: 故障点
  hop.ends.no_route: 此处无路由
  hop.ends.discarded: 在此被丢弃
  hop.ends.loop: 在此被送回
  hop.ends.astray: 被误送到此处
  text.run: "诊断编号 {run}"
  text.whole: "完整诊断：ops-rca replay {run}"
  text.spent: "查询 {queries} 次 · 共 {rounds} 轮"
  text.model: "调用模型 {calls} 次，{tokens:count} tokens，{cost}"
  text.times_in: "时区 {zone}"

  # In chat
  card.verdict.confirmed: 根因已确认
  card.verdict.suspected: 尚未确认
  card.verdict.unknown: 原因未知
  card.verdict.no_incident: 未发现故障
  card.review: 变更评审
  card.missing: 未能确认的原因
  card.unknowns: 尚不清楚
  card.evidence: 证据
  card.statements: 人工陈述：仅作线索，不是证据
  card.open: 查看报告
  card.everything: 所有对象
  card.window: "{entity}，{start} 至 {end}（{zone}）"
