# A run's own account of itself.
version: 1
messages:
  why.verdict: "结论（{verdict:phrase}）：{headline}"
  why.stopped: "共 {rounds}、{queries}，耗时 {seconds} 秒。结束原因：{why}。"
  why.one_round: "{count} 轮"
  why.rounds: "{count} 轮"
  why.one_query: "{count} 次查询"
  why.queries: "{count} 次查询"
  why.waits: 正在等待审批
  why.failed: "诊断失败：{message}"
  why.running: 诊断仍在进行，或已被中断。
  why.scope: 确定范围
  why.round: "第 {number} 轮"
  why.ranking: 排序得分
  why.more: "查看详情：`{command} --query N` 或 `--why-not NAME`。"
  why.times_in: "时区：{zone}。"
  why.number: "查询 {first}"
  why.numbers: "查询 {first}-{last}"
  why.so_many: "{count} 个{outcome}"
  why.because: "原因：{reason:phrase}"
  why.narrowed: "已缩小范围：{reason:phrase}"
  why.not_asked: "未查询：{reason:phrase}"
  why.no_answer: 尚无结果
  why.replied: "{call:phrase}回复：{reply}"
  why.paused: "安全策略：{at} 暂停，等待审批"
  why.approved: "安全策略：{person} 已批准"
  why.denied: "安全策略：{person} 已拒绝"

  # One query
  why.query: "查询 {number}（第 {round} 轮）：{what}"
  why.asks: "{subject}的{what}，{span}"
  why.steps: "第 {start} 至 {end} 步"
  why.any_time: 不限时间
  why.purpose: 目的：
  why.reason: 原因：
  why.expected: 预期：
  why.guard: 安全策略：
  why.answer: 结果：
  why.gap: 缺口：
  why.in_full: 完整查询：
  why.no_ruling: 尚未裁定
  why.answered: "{status:phrase}，{source:phrase}返回 {size}"
  why.record: "{count} 条记录"
  why.records: "{count} 条记录"
  why.lacking: "{entity}（{source:phrase}，{status:phrase}）：{reason:phrase}"
  why.everything: 所有对象

  # Why not some other cause
  why.status.confirmed: "{cause}：是已确认的根因。"
  why.status.open: "{cause}：仍待查，既未确认也未排除。"
  why.status.symptom: "{cause}：是其他故障导致的结果。"
  why.status.refuted: "{cause}：已排除。"
  why.ruled_out: "已排除{cause}：{reason}"
  why.score: "得分：{sum}"
  why.unmet: "未满足：{rule}"
  why.unknown: "尚不清楚：{summary}下一步：{step}"
  why.not_seen: "未能看到：{gap}"
  why.read_by: "读取过它的查询：{numbers}。"
  why.run_answer: "本次诊断的结论（{verdict:phrase}）：{headline}"
  why.no_candidate: "{name} 未列入候选。出现以下类别的异常时才会检验它：{roles}。"
  why.any_kind: 任意类别
  why.no_data: "查询过 {name}，但没有返回数据，因此不能排除。"
  why.nothing_shown: "查询过 {name}，返回的数据中没有任何迹象指向它。"
  why.unreached: "数据源中有 {name}，但排查没有涉及它，因此不能排除。"
  why.stranger: "数据源和故障模式库中都没有 {name}，因此不能排除。"
  why.did_you_mean: "是否想问 {names}？"
