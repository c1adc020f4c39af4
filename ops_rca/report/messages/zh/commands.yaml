# What the commands say beside their results.
version: 1
messages:
  cli.recorded: "正在打开 {name}，数据录自真实路由器；引擎只能看到它们的监控数据和状态。"
  cli.simulating: "正在模拟 {name}；引擎只能看到监控数据。"
  cli.no_match: "{folder} 中没有符合条件的诊断记录。"
  cli.no_runs: "{folder} 中还没有诊断记录。"
  cli.more_runs: "还有 {count} 条，调大 --limit 可查看。"
  cli.older_engine: 这份报告由旧版引擎生成，按存档原样显示。要得到当前版本的结论，请重新诊断。
  cli.replay_matches: 回放结果与存档的报告一致。
  cli.replay_differs: "回放结果与存档的报告（{verdict}）不一致的字段：{fields}。"
  cli.unanswered: "当前版本的 ops-rca 计划了 {count} 个存档中没有答案的查询。"
  cli.agrees: 已记录，与那次诊断的结论一致。
  cli.disagrees: 已记录，与那次诊断的结论不同。
  cli.scenario: "运行该回归场景：ops-rca eval {folder}"
  cli.saved: "已把 {count} 个对象的数据保存到 {folder}（{size:count} kB，已脱敏）。"
  cli.same_answer: "数据包的结论与在线诊断一致：{live}。"
  cli.other_answer: "注意：数据包的结论与在线诊断不一致。在线：{live}；离线：{offline}。"
  cli.left_out: "因体积限制未保存，在数据包中看不到：{names}。调大 --max-mb 可保留。"
  cli.report: "查看报告：ops-rca diagnose --bundle {folder}"
  cli.fill_in: "下一步：查明根因后填写 {file}。分享前请先检查文件内容。"
