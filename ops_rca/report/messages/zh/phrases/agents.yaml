# The signs of ops_rca/runs/signs.py, each of which follows the name of a step.
version: 1
phrases:
  "gives {about:text} as {claimed}, but its own tool result at step {source} says {fact}": "把 {about} 说成 {claimed}，但它自己在第 {source} 步得到的工具结果是 {fact}"
  "gives {about:text} as {claimed}, but step {source} says {fact}": "把 {about} 说成 {claimed}，但第 {source} 步给出的是 {fact}"
  "does not pass on {about:text} ({fact}, step {source}); step {later} uses {claimed}": "没有传递 {about}（{fact}，来自第 {source} 步）；第 {later} 步用的是 {claimed}"
  "fetches data of {date}, {age} days older than the latest date in the run": "取到的是 {date} 的数据，比本次运行中最新的日期早 {age} 天"
  fetches data that is marked as out of date: 取到了标记为已过期的数据
  "states {value} in spite of {result:phrase}": "不顾{result}，给出了 {value}"
  "takes {result:phrase} to mean there is none": "把{result}当成了“不存在”"
  "supplies its own data after {result:phrase}": "在{result}之后自行编造了数据"
  "the failed result of step {step}": "第 {step} 步的失败结果"
  "the empty result of step {step}": "第 {step} 步的空结果"
  "counts {count}, which matches no count in the result of step {step}": "数出 {count} 个，与第 {step} 步结果中的任何计数都对不上"
  "states {values} with no source in the run": "给出了 {values}，但运行记录中找不到来源"
  "makes a call that fails at step {step}": "发起的调用在第 {step} 步失败"
  works from assumed or made-up data: 使用了假设或编造的数据
  says that it cannot do the work: 表示自己无法完成任务
  "repeats step {step} word for word": "逐字重复了第 {step} 步"
  "the run cannot be restarted at step {step}": "无法从第 {step} 步重新开始"

  # Their kinds
  contradiction: 与工具结果矛盾
  conflict: 前后数字不一致
  dropped finding: 交接时遗漏结论
  stale data: 使用过期数据
  empty as fact: 把空结果当成事实
  miscount: 计数错误
  unsourced claim: 说法没有来源
  improvised after failure: 调用失败后编造数据
  assumption: 依赖假设
  gave up: 放弃任务
  failed call: 调用失败
  repeated step: 重复步骤

  # The search
  agent run: 智能体运行
  "agent run {file}": "智能体运行 {file}"
  "read the run's {count} steps": "读取运行记录的 {count} 个步骤"
  what each agent said, called and was told: 各智能体的发言、调用和收到的结果
  any step may be the source: 任何一步都可能是源头
  "run again from step {step}": "从第 {step} 步重跑"
  "run with a correction from step {step}": "修正后从第 {step} 步重跑"
  success, unless the fault lies before that step or recurs: 任务成功，除非错误在该步之前或会重现
  a source is shown by the failure going with it: 去掉某一步的错误后任务不再失败，才能证明它是源头
  "found {signs} signs and {links} dependencies": "发现 {signs} 处迹象、{links} 条依赖"
  every step was read: 所有步骤均已读取
  "suspect step {step}": "怀疑第 {step} 步"
  it ranks first: 它的可疑度最高
  The run could not be read in full.: 未能完整读取运行记录。
  Permit it under [guard] in ops-rca.toml.: 在 ops-rca.toml 的 [guard] 下放行。
