# Why a question in chat or in the service's form cannot be answered as it is.
version: 1
phrases:
  'cannot read "{text:text}" as a time: write it like "40m ago", "yesterday 14:00" or "2026-03-01T14:00+01:00"':
    无法识别时间“{text}”，请写成“40分钟前”“昨天14:00”或“2026-03-01T14:00+08:00”这样的形式
  '"{text:text}" could be day/month or month/day: give --date-order dmy or mdy, or write YYYY-MM-DD':
    “{text}”分不清是日/月还是月/日，请写成 YYYY-MM-DD
  '"{end:text}" is not after "{start:text}"': 结束时间“{end}”不晚于开始时间“{start}”
  "the window starts at {start}, which is not before its end, {end}": 开始时间 {start} 不早于结束时间 {end}
  "the window starts at {start}, but the files hold {first} to {last}: check the times and --timezone":
    开始时间是 {start}，但文件中的数据只覆盖 {first} 至 {last}，请检查时间和时区
  "the window ends at {end}, but the files hold {first} to {last}: check the times and --timezone":
    结束时间是 {end}，但文件中的数据只覆盖 {first} 至 {last}，请检查时间和时区
  "no source is called {name}; choose one of: {names}": 没有名为 {name} 的数据源，可选：{names}
  "no source is configured: run `ops-rca init`, or start with --bundle DIR, {flags:text}":
    尚未配置数据源：请运行 `ops-rca init`，或在启动时指定 --bundle DIR、{flags}
