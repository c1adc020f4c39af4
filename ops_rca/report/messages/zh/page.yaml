version: 1
messages:
  bearing.supports: 支持
  bearing.rules_out: 排除
  bearing.undecided: 未定
  chart.lines_a_minute: 行/分钟
  settle.weak: 变化太小，不足为据；其他线索都排除后再查 {entity}。
  settle.no_route: 确认 {symptom} 是否依赖 {entity}；如果依赖，请补到拓扑里。
  settle.logs: 查看 {entity} 在 {at:clock} 前后的日志和最近一次变更。
  settle.measure: 测量 {entity} 的错误率和延迟，对比 {at:clock} 前后的变化。
  settle.request: 追踪 {at:clock} 之后的一个失败请求，看它是否在 {entity} 出错或等待。
  page.outcome.confirmed: 根因已确认
  page.outcome.suspected: 尚未确认
  page.outcome.unknown: 根因未知
  page.outcome.no_incident: 未发现故障
  page.outcome.supported: 数据支持
  page.outcome.symptom: 是症状，不是根因
  page.outcome.refuted: 不成立
  page.cannot_tell: 无法判断
  page.no_failure: 未发现失败
  page.asked: 问题
  page.began: 开始于
  page.window: 时间范围
  page.zone: 时区
  page.alerts: 触发本次诊断的告警
  page.copy: 复制
  page.copied: 已复制
  page.copy_summary: 复制摘要，发到群里
  page.summary: 可发到群里的摘要
  page.actions: 处置建议
  page.then_check: 随后确认：
  page.look_with: 查看命令
  page.path: 转发路径
  page.facts: 事实
  page.kind.harm: 影响
  page.kind.error: 错误
  page.kind.state: 状态
  page.kind.change: 变更
  page.kind.tied: 变更
  page.kind.alert: 告警
  page.unmet: 为何尚未确认
  page.unmet_lead: 首要线索为何未能确认
  page.measure_next: 下一步该测什么
  page.still_unknown: 仍不清楚的地方
  page.next: 下一步：
  page.settles: 如何判定：
  page.more: 还有 {count} 项
  page.timeline: 时间线
  page.tied: 与因果链相关
  page.not_tied: （与因果链无关联）
  page.map.travelled: 传播路径
  page.map.may_have: 可能的传播路径
  page.map.around: 周边拓扑
  page.map.about: 拓扑的一部分，症状在最下方
  page.role.cause: 根因
  page.role.suspect: 疑似根因
  page.role.best_lead: 首要线索
  page.role.lead: 线索
  page.role.unknown: 情况不明
  page.role.affected: 受影响
  page.role.symptom: 症状
  page.role.asked: 所问对象
  page.role.effect: 不是根因
  page.role.ruled_out: 已排除
  page.legend.chain: 从因到果
  page.legend.plain: 依赖关系
  page.legend.inferred: 推断的依赖
  page.legend.value: 实测值
  page.legend.baseline: 此前
  page.legend.limit: 上限
  page.legend.onset: 起始
  page.legend.gap: 无数据
  page.legend.change: 变更
  page.seen_by: 据 {observer} 上报
  page.chain: 因果链，始于
  page.suspected_chain: 疑似因果链，始于
  page.part.trigger: 触发
  page.part.loop: 恶性循环
  page.part.propagation: 传播
  page.part.symptom: 症状
  page.step: 第 {number} 步
  page.request: 一个典型请求
  page.requests: 一个典型请求，与正常请求对照
  page.request.normal: 正常
  page.request.failing: 失败
  page.request.affected: 受影响
  page.trace: 链路
  page.span_failed: 失败，
  page.spans_left_out: 另有 {count} 个较短的 span 未显示。
  page.measured: 测量了什么
  page.symptom: 症状
  page.leads: 线索
  page.other_leads: 其他线索
  page.conflicts: 相互矛盾的数据源
  page.ruled_out: 已排除
  page.effects: 有异常，但不是根因
  page.model_words: 模型的原话，不是证据：
  page.changes: 附近的全部 {count} 项变更
  page.statements: 人工陈述：仅作线索，不是证据
  page.checks: 全部 {count} 项检查
  page.no_check: 没有与此相关的检查。
  page.source.metrics: 指标
  page.source.logs: 日志
  page.source.changes: 变更
  page.source.topology: 拓扑
  page.source.state: 状态
  page.source.traces: 链路
  page.source.trace: 运行记录
  page.open_in: 在 {host} 中打开
  page.run: 诊断 {id}
  page.spent: 查询 {queries} 次 · 耗时 {seconds} 秒
  page.model_spent: 调用模型 {calls} 次，{tokens} 个 token，${cost}
  page.no_model: 未使用模型
  page.claim: 待核实的说法
  page.read_as: 理解为
  page.evidence: 证据
  page.review: 变更评审
  page.review.edits: 拟议的修改
  page.review.none: 该变更没有可评审的修改
  page.review.tally: '{what}（{edits} 处修改中的 {count} 处）'
  page.review.incident.confirmed: 故障根因
  page.review.incident.suspected: 故障的疑似根因
  page.review.incident.unknown: 故障根因未知
  page.review.incident.no_incident: 未发现故障
  page.edit.addresses_cause: 针对根因
  page.edit.masks_symptom: 只是掩盖症状
  page.edit.silences_alert: 只是屏蔽告警
  page.edit.unrelated: 与故障无关
  page.edit.unknown: 无法判断
