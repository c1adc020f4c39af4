# What a run assumes, asks and decides, and what the guard says.
version: 1
phrases:
  # The question
  Incident: 故障
  "Incident on {entity}": "{entity} 故障"
  "Window: {start:time} to {end:time}.": "时间窗口：{start} 至 {end}。"
  "Window: {start:time} to {end:time}. {assumed:phrase}": "时间窗口：{start} 至 {end}。{assumed}"
  No --start was given, so this is the last quarter of the files; what comes before is the baseline.: 没有指定 --start，因此取文件时间范围的最后四分之一，之前的部分作为基线。
  No --start was given, so this is the last hour of the state that was read.: 没有指定 --start，因此取所读状态的最后一小时。
  No --start was given, so this is the last 15 minutes.: 没有指定 --start，因此取最近 15 分钟。
  '"{words}" is too loose to set the window: give --start.': "“{words}”不够具体，无法确定时间窗口，请指定 --start。"
  "Entity: {entity}, from the question.": "排查对象：{entity}（取自问题）。"
  "The question names {names}; the first is taken as the symptom's. Else give --entity.": "问题中提到了 {names}，以第一个作为出现症状的对象；如果不对，请指定 --entity。"
  The question names no known entity, so all are searched.: 问题中没有提到已知的对象，因此排查全部对象。
  "The question names no known entity, so all are searched. For {names:phrase}, give --entity.": "问题中没有提到已知的对象，因此排查全部对象。如果指的是 {names}，请指定 --entity。"
  "{name} is read as {entity}.": "已把 {name} 理解为 {entity}。"
  "No metrics or logs are named {name}.": "没有名为 {name} 的指标或日志。"
  "No metrics or logs are named {name}. Did you mean {names:phrase}?": "没有名为 {name} 的指标或日志。是否想查 {names}？"
  "Entities are named by the label {label}, where {name} was found.": "在标签 {label} 中找到了 {name}，因此按该标签识别对象。"
  "{name} has no telemetry here. For its namesake, ask about {others}.": "{name} 在这里没有监控数据。如果要查同名对象，请指定 {others}。"
  "{name} is {entity} in the telemetry.": "{name} 在监控数据中叫 {entity}。"
  "Looking at {name}, not its namesake in {others}.": "排查的是 {name}，不是 {others} 中的同名对象。"
  "Looking at {name} in {home}, not its namesake in {others}.": "排查的是 {home} 中的 {name}，不是 {others} 中的同名对象。"
  "Going on without the run's sources: {error:text}": "无法打开那次诊断的数据源，跳过并继续：{error}"

  # Why a query is asked, and what is expected of it
  list who has metrics: 列出有指标的对象
  list who has logs: 列出有日志的对象
  the entities: 对象列表
  nothing has been read yet: 还没有读取任何数据
  learn the topology: 获取拓扑
  who depends on whom: 依赖关系
  list changes: 列出变更
  deploys and edits: 发布和配置修改
  a change can take days to bite: 变更可能几天后才出问题
  read configurations, routes and cluster objects: 读取配置、路由和集群对象
  what is set wrongly, or does not run: 配错或没在运行的对象
  a state needs no baseline, and may move no curve: 状态类问题不需要基线，也未必反映在曲线上
  measure the symptom: 测量症状
  a shift before the alert: 告警之前出现的变化
  the onset must be found and kept out of the baseline: 需要找到异常的起点，避免把它算进基线
  find the entities that moved most: 找出波动最大的对象
  the culprit is among them: 根因就在其中
  the topology does not narrow the search enough: 仅靠拓扑不足以缩小范围
  read their metrics: 读取相关对象的指标
  a shift, or none: 指标是否有变化
  discover their log templates: 提取相关对象的日志模板
  lines of each kind: 各类日志的样本
  count their log templates: 统计各日志模板的数量
  new, surging or silent lines: 新出现、激增或消失的日志
  a sample cannot prove a surge or a silence: 仅靠抽样无法证明激增或消失
  sample traces: 抽样调用链
  whole requests: 完整的请求
  requests show where their time went and where their errors began: 调用链能看出耗时花在哪里、错误从哪里开始
  count spans: 统计 span 数量
  more failures, or none: 失败是否增多
  a sample misses rare failures: 抽样会漏掉低频的失败
  read the lines of a typical request: 读取一个典型请求的日志
  lines with its trace id: 带有其 trace ID 的日志
  they say why it failed: 日志会说明失败原因
  "read the symptom {days} d earlier": "读取 {days} 天前的症状指标"
  absent on a good day: 正常的日子里没有该症状
  only a day without the symptom is a baseline: 没有症状的日子才能作为基线
  "read the findings {days} d earlier": "读取各异常项在 {days} 天前的表现"
  a daily peak shows there too: 如果是每日高峰，那天也会出现
  what happens on a good day is no finding: 正常的日子里也有的现象不算异常
  it shows the symptom: 症状出现在它身上
  "{entity} depends on it": "{entity} 依赖它"
  a person reported an event there: 有人反馈那里发生过事件
  no topology rules it out: 没有拓扑可以排除它
  it is among the entities that moved most: 它是波动最大的对象之一
  the harmed traffic crosses it: 受损流量经过它
  its neighbours' evidence points at it: 相邻对象的证据指向它
  "it could refute {fault:phrase} at {entity}": "它可能推翻“{entity} {fault}”的假设"
  a hypothesis names it: 有假设涉及它
  "it could explain {finding:phrase} at {entity}": "它可能解释 {entity} 的{finding}"
  "it could be the source of the load on {entity}": "它可能是 {entity} 负载的来源"
  "{entity} depends on it, so it could hold a rival": "{entity} 依赖它，它也可能是根因"
  it was changed, and no topology rules it out: 它有过变更，且没有拓扑可以排除它
  the topology may lack an edge to it: 拓扑可能漏掉了对它的依赖
  the claim's checks need it: 核对该说法需要它的数据

  # Decisions
  "read from {start:text}": "从 {start} 开始读取"
  it holds the onset and a baseline: 这段时间包含异常的起点和基线
  the symptom's onset is not yet found: 还没有找到症状的起点
  no unread entity could explain a finding or hold a rival: 未读取的对象都不可能解释现有异常，也不可能是另一个根因
  no new query could change the answer: 再查询也不会改变结论
  no new query was planned: 没有新的查询可做

  # A model's proposals
  the model's hypothesis needs it: 模型的假设需要它的数据
  stop asking the model: 不再询问模型
  its last round added nothing: 上一轮没有带来新内容
  model's lead: 模型给出的线索
  "model's check: {check}": "模型给出的检查项：{check}"
  'in its own words, "{words:text}"': "模型的原话：“{words}”"
  'in its own words, "{words:text}", expecting "{expected:text}"': "模型的原话：“{words}”，预期“{expected}”"
  nothing left its baseline there: 那里没有任何指标偏离基线
  it is not in the language of checks: 它不符合检查项的写法
  it names an entity that does not exist: 它提到的实体不存在
  it has no check on the origin's own data: 它没有针对源头自身数据的检查项
  it names a role that does not exist: 它提到的角色不存在
  it names a metric that does not exist there: 它提到的指标在那里不存在
  it has no check that could really refute it: 它没有真正能证伪自己的检查项
  a check that it requires fails: 它的一项必要检查不成立
  its own refuting check holds: 它自己给出的证伪条件成立了
  the data cannot decide a check that it requires: 数据不足以判定它的一项必要检查
  the data cannot decide a check that could refute it: 数据不足以判定它的一项证伪条件
  what its checks show there could be an effect of something else: 它检查到的现象可能是其他故障导致的
  no chain of evidence leads from it to the symptom: 从它到症状没有证据链
  "the findings at {entity} explain more": "{entity} 的异常更能解释故障"
  "{fault:phrase} already holds there": "那里已经确定是{fault}"
  "{entities:phrase} could equally explain it, and is not fully observed": "{entities}同样能解释故障，而监控数据不全"
  it rests on a finding that came after the symptom, or passed while it went on: 它依据的异常晚于症状出现，或在症状持续期间已经消失
  it rests on a change that nothing ties to the onset: 它依据的变更与异常的起点没有关联
  it accounts for none of the origin's own findings: 它解释不了源头自身的任何异常
  it would not make the answer any surer: 它不会让结论更可靠
  it rests only on signs that a victim would show as well: 它依据的迹象在受影响方身上同样会出现
  "rise of {what:phrase}": "{what}增加"
  "fall of {what:phrase}": "{what}下降"

  # Declared tools
  "{tool:word} on {entities:word}": "{tool}（对象：{entities}）"
  "run {tool} on {entity}": "对 {entity} 执行 {tool}"
  a direct look at the suspect: 直接查看可疑对象
  "{entity} is the leading suspect": "{entity} 最可疑"
  "{call:phrase} failed: {why:phrase}": "{call}执行失败：{why}"
  "{call:phrase} answered (quoted, not checked): {output:text}": "{call}的输出（原样引用，未经核实）：{output}"
  "{call:phrase} answered (quoted, not checked): nothing": "{call}没有输出"
  "did not finish within {seconds} s": "{seconds} 秒内没有结束"
  "cannot run {command}: {error:text}": "无法执行 {command}：{error}"

  # The guard, and budgets
  "not asked: {why:phrase}": "未查询：{why}"
  "the time budget of {seconds} s is spent": "{seconds} 秒的时间预算已用完"
  "the budget of {count} rounds is spent": "{count} 轮的预算已用完"
  "the budget of {count} queries is spent": "{count} 次查询的预算已用完"
  "the budget of {count} series is spent": "{count} 条序列的预算已用完"
  it is high-risk and there was nobody to ask: 这是高风险操作，而当时没有人可以审批
  "{person} denied it": "{person} 已拒绝"
  "{person} approved it": "{person} 已批准"
  its declaration changed after approval was asked for: 提交审批后它的定义被修改过
  "the guard does not permit the index {index}": "安全策略不允许访问索引 {index}"
  "{kind} queries are not on the allow-list": "{kind} 类查询不在白名单中"
  "a query may name {count} entities": "单次查询最多涉及 {count} 个对象"
  "a query may span {count} days": "单次查询最多跨 {count} 天"
  "a count may have {count} steps": "单次计数最多 {count} 个时间段"
  "a series may have {count} points, so its step was widened": "单条序列最多 {count} 个点，因此加大了步长"
  "a sample may have {count} lines": "单次抽样最多 {count} 行"
  "a query may count {count} patterns": "单次查询最多统计 {count} 个模板"
  its window is not an interval: 时间窗口不是有效的区间
  its step is not a positive number: 步长不是正数
  its limit is not a positive number: 数量上限不是正数
  "{tool} is not a declared tool": "{tool} 不是已声明的工具"
  "a command takes one entity, whose name has only letters, digits and . _ - : / @": "命令只接受一个对象，且名称只能包含字母、数字和 . _ - : / @"
  "its arguments must be exactly: {names}": "参数必须恰好是：{names}"
  "{name} must be one of {values}": "{name} 必须是以下之一：{values}"
  "{entities:phrase} is not permitted": "不允许访问{entities}"
  "{entities:phrase} are not permitted": "不允许访问{entities}"
  "cannot write to {folder}: {error:text}": "无法写入 {folder}：{error}"
  the journal holds no more rounds: 存档中没有更多轮次
  the recorded run did not ask this: 存档的那次诊断没有做过这个查询

  # Feedback
  "The run read no data of {entity}, so the scenario also accepts an unknown cause. {hint:phrase}": "那次诊断没有读到 {entity} 的数据，因此该场景也接受“原因未知”的结论。{hint}"
  "Did you mean {names:phrase}?": "是否指 {names}？"
  "`ops-rca capture` saves more while the sources have it.": 趁数据源还保留着数据，可用 `ops-rca capture` 保存更多。
  "The catalogue has no mechanism {name}, so the scenario checks only the entity.": "故障模式库中没有 {name}，因此该场景只检查对象。"

  # Lists
  "{one:word} or {other:phrase}": "{one} 或 {other}"
  "{names} and {count} more": "{names} 及另外 {count} 个"
