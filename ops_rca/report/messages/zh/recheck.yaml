# What is said when a run's evidence is measured again, and the list of runs.
version: 1
messages:
  again.draining: 根因已消除，但症状仍在。可能是积压还在消化，也可能另有原因。
  again.goes_on: 症状仍在持续。
  again.may_return: 症状已消失，但根因仍在，可能复发。
  again.cause_only: 根因仍在，症状无法测量。
  again.chain: 因果链上仍有环节异常。
  again.no_symptom: 那次诊断中没有可以复测的症状指标。
  again.unmeasured: 能测到的都已正常，但部分异常项无法复测。
  again.all_gone: 症状和根因都已消除。
  again.symptom_gone: 症状已消失。根因未复测。
  again.no_newer: 这些数据并不比诊断时读到的更新。
  again.replaced: "{name:series} 已中断，被另一条序列取代"
  again.ended: "{metric} 的这条序列已消失，其他序列仍在上报"
  again.no_samples: "{metric} 最近没有采样点"
  again.level: "{name:series} 当前为 {now}；故障期间为 {then}，故障前为 {usual}"
  again.no_request: 最近的日志里没有这类请求
  again.timings: "这类请求当前耗时 {now}；故障期间为 {then}"
  again.no_logs: "无法读取日志来复查“{line}”"
  again.logged: "{within:duration}内日志“{line}”出现 {count:count} 次，{last}"
  again.last: "最后一次在 {at:clock}"
  again.never: 未再出现
  again.measured: "诊断 {run}，复查时段 {start} 至 {end}。"
  again.opening.recovered: 已恢复。
  again.opening.cause_remains: 尚未修复。
  again.opening.still_present: 尚未恢复。
  again.opening.unknown: 无法判断是否恢复。
  again.state.present: 仍存在
  again.state.gone: 已消失
  again.state.unknown: 未知
  again.part.symptom: 症状
  again.part.cause: 根因
  again.part.chain: 中间环节
  again.part.lead: 线索
  history.columns: 编号 开始时间 结论 根因 标题
  history.right: 判断正确
  history.true: "实际：{cause}"
  history.no_incident: 没有故障
