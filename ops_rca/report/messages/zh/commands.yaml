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
