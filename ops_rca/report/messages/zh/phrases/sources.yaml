# Why a source's answer has a gap. A server's own words are quoted as they are.
version: 1
phrases:
  # Any source
  "{source}: {reason:phrase}": "{source}：{reason}"
  "{one:phrase}; {other:phrase}": "{one}；{other}"
  did not answer before the time budget ran out: 在时间预算用完前没有响应
  "did not answer within {seconds} s": "{seconds} 秒内没有响应"
  was not asked, because the time budget ran out: 时间预算已用完，没有查询
  "no source of {kind:phrase} is configured": "没有配置{kind}数据源"
  "no tool named {tool} is configured": "没有配置名为 {tool} 的工具"
  "the answer is {status:phrase}": "返回结果：{status}"
  "only {read} of {count} {what:phrase} were read": "{what}共 {count} 个，只读取了 {read} 个"
  "series of {entity}": "{entity} 的指标序列"
  "a step of {seconds} s is too fine": "{seconds} 秒的步长太细"
  "{source} cannot answer a {kind} query": "{source} 不支持 {kind} 查询"
  "{source} holds no {kind:phrase}": "{source} 中没有{kind}"
  "{source} holds only {kind:phrase}": "{source} 中只有{kind}"
  "{source} has no {kind:phrase} of {entity}": "{source} 中没有 {entity} 的{kind}"
  "{source} has no {kind:phrase} of {entity} at that time": "{source} 中没有 {entity} 在该时段的{kind}"

  # Servers
  "{url} refused the login (HTTP {status}); check the credentials and the tenant": "{url} 拒绝登录（HTTP {status}），请检查凭据和租户"
  "{url} redirects (HTTP {status}), perhaps to a login page; give the final URL": "{url} 发生重定向（HTTP {status}），可能跳到了登录页，请填写最终的 URL"
  "{url} answered HTTP {status}: {text:text}": "{url} 返回 HTTP {status}：{text}"
  "{url} did not answer within {seconds} s": "{url} 在 {seconds} 秒内没有响应"
  "{url} cannot be reached, or dropped the connection": "无法连接 {url}，或连接被断开"
  "TLS with {url} failed; check ca_file, cert_file and key_file": "与 {url} 的 TLS 握手失败，请检查 ca_file、cert_file 和 key_file"
  "the budget of {count} requests to {url} is spent": "对 {url} 的 {count} 次请求预算已用完"
  "{url} did not answer with JSON; is it the address of the API?": "{url} 返回的不是 JSON，请确认这是 API 地址"
  "{url} sent more than {size} MB in one answer": "{url} 的单次响应超过了 {size} MB"
  "{url} sent an answer of an unexpected shape ({error:text}); is the URL right?": "{url} 返回的数据结构不符合预期（{error}），请确认 URL 是否正确"
  it is not text: 内容不是文本
  is the URL right?: 请确认 URL 是否正确

  # Metrics
  "{url} did not answer as Prometheus does: {detail:phrase}": "{url} 的响应不像是 Prometheus：{detail}"
  some storage nodes did not answer: 部分存储节点没有响应
  there was no time to compare every metric: 来不及比较所有指标
  "no series in {source} has an entity label at that time": "{source} 在该时段没有带对象标签的序列"
  "{source} has no samples at that time": "{source} 在该时段没有采样点"
  check the time, the tenant and the retention: 请检查时间、租户和数据保留期

  # Logs
  "{url} did not answer as Elasticsearch or OpenSearch does": "{url} 的响应不像是 Elasticsearch 或 OpenSearch"
  "{count} older indices were not searched; narrow `{setting}`": "有 {count} 个较旧的索引没有搜索，请缩小 `{setting}` 的范围"
  "{field} has more than {count} values; the quietest are not seen": "{field} 的取值超过 {count} 个，日志最少的那些看不到"
  "{field} is a text field with too many values to list; map it as a keyword": "{field} 是 text 字段，取值太多无法列举，请映射为 keyword"
  "{index} in {source} has no lines at that time": "{source} 的 {index} 在该时段没有日志"
  some sampled lines cannot be found by their words: 部分抽样日志无法按关键词检索到
  "{source} received no lines at all at that time": "{source} 在该时段没有收到任何日志"
  "{source} has no line of any entity after {last:time}: logs are late or were lost": "{source} 在 {last} 之后没有任何对象的日志，可能是延迟或丢失"
  "logs of {entity} reach {source} {seconds} s late": "{entity} 的日志写入 {source} 有 {seconds} 秒延迟"
  "no index answered for {entity}": "没有索引返回 {entity} 的结果"
  the search timed out: 搜索超时
  "{failed} of {count} shards did not answer": "{count} 个分片中有 {failed} 个没有响应"
  "{failed} of {count} shards did not answer: {why:text}": "{count} 个分片中有 {failed} 个没有响应：{why}"
  a remote cluster did not answer in full: 有远程集群没有返回完整结果
  "{source} has no streams at that time; is the tenant right?": "{source} 在该时段没有日志流，请确认租户是否正确"
  "{url} counted at other moments than those asked for": "{url} 返回的统计时间点与请求的不一致"
  "{url} did not answer with success": "{url} 没有返回成功状态"

  # Traces
  there are too many services; the quietest are not seen: 服务太多，流量最小的那些看不到
  "some documents of {index} could not be read as spans": "{index} 中部分文档无法解析为 span"
  "traces of over {count} spans were left out": "跳过了超过 {count} 个 span 的调用链"
  "traces of over {count} spans were left out: {traces:text}": "跳过了超过 {count} 个 span 的调用链：{traces}"
  traces over its max_bytes_per_trace were left out: 跳过了超过 max_bytes_per_trace 的调用链
  "{source} gives traces, and no counts of spans": "{source} 只提供调用链，不提供 span 计数"
  "{source} has no traces at that time": "{source} 在该时段没有调用链"
  "requests begin at {count} services, of which {read} were read": "请求的入口服务有 {count} 个，只读取了 {read} 个"
  "{source} answers too slowly for a whole sample": "{source} 响应太慢，无法完成抽样"

  # Topology
  there is no topology file, and edges derived from telemetry can miss a shared database or queue: 没有拓扑文件，而从监控数据推断的依赖可能漏掉共用的数据库或队列
  "logs were searched for only {read} of {count} names": "{count} 个名称中只在日志里搜索了 {read} 个"
  "the logs of only {read} of {count} entities were searched": "{count} 个对象中只搜索了 {read} 个的日志"

  # Changes
  git is not installed: 没有安装 git
  "only the newest {count} commits were read": "只读取了最新的 {count} 个提交"
  "the history begins at {first:time}": "历史记录从 {first} 才开始"
  "the clone is current only up to {last:time}; pull it": "本地仓库只更新到 {last}，请先拉取"
  "only the newest {count} deployments of {repository} were read": "只读取了 {repository} 最新的 {count} 次部署"
  "{refusal:phrase}, or the rate limit is spent": "{refusal}；也可能是触发了限流"
  a private repository looks like this without a token: 不带 token 访问私有仓库就会这样
  "only {count} annotations were read; narrow them down with tags": "只读取了 {count} 条标注，请用标签缩小范围"
  "{count} annotations of changes name no entity; tag them service:NAME": "有 {count} 条变更标注没有指明对象，请加上 service:NAME 标签"
  "{kind} were not all read: {why:phrase}": "{kind} 没有全部读到：{why}"
  "Kubernetes keeps events for {minutes} minutes; before that only rollouts show": "Kubernetes 只保留 {minutes} 分钟内的事件，更早的只能看到发布记录"
  "the account may not list {kind} (HTTP 403)": "账号无权列出 {kind}（HTTP 403）"
  "there are more than {count}; name the namespaces": "数量超过 {count}，请指定命名空间"
  "the time of the rollback to revision {revision} is not recorded": "回滚到版本 {revision} 的时间没有记录"
  "revisions before {revision} are no longer kept": "{revision} 之前的版本已不再保留"
  "the answer is not in the form of its API ({error:text}); check the URL": "返回内容不符合其 API 的格式（{error}），请检查 URL"
  "only the newest {read} of {count} changes were read": "{count} 条变更中只读取了最新的 {read} 条"
  "{source} holds no record of this entity": "{source} 中没有这个对象的记录"

  # Clusters and devices
  "the context {context} cannot be used: {error:text}": "无法使用上下文 {context}：{error}"
  "the account may not list all namespaces, so only {namespace} was read": "账号无权列出所有命名空间，因此只读取了 {namespace}"
  the API server refused the credentials: API Server 拒绝了凭据
  "the account may not list {kind}": "账号无权列出 {kind}"
  "the API server did not list {kind}": "API Server 没有返回 {kind} 列表"
  "the API server did not answer: {error:text}": "API Server 没有响应：{error}"
  the answer is not that of a Kubernetes API server: 返回内容不像来自 Kubernetes API Server
  "{trouble:phrase}; it needs the role in deploy/kubernetes-role.yaml": "{trouble}；需要 deploy/kubernetes-role.yaml 中的角色"
  "there are more than {count} {kind}; name the namespaces": "{kind} 超过 {count} 个，请指定命名空间"
  some revisions or Events lack their times: 部分版本或事件缺少时间
  "{count} of kind {kind} are not in the form of the API, and were left out": "有 {count} 个 {kind} 不符合 API 格式，已跳过"
  "{file} was left out: {why:phrase}": "已跳过 {file}：{why}"
  "it has more than {count} routes": "路由超过 {count} 条"

  # Files
  "the bundle has no {file}": "数据包中没有 {file}"
  "{file} and {count} more files": "{file} 及另外 {count} 个文件"
  "a {kind:phrase} file cannot answer a {query} query": "{kind}文件不支持 {query} 查询"
  "{source} covers only {start:time} to {end:time}": "{source} 只覆盖 {start} 至 {end}"
  "holds only {read} of the {count} hits that the search found": "搜索命中 {count} 条，文件里只有 {read} 条"
  "holds exactly {count} lines, so the query's limit may have cut it": "恰好有 {count} 行，可能被查询的条数上限截断了"
  "{lost} of {count} rows could not be read ({unit:phrase} {number}: {why:phrase})": "{count} 行中有 {lost} 行无法解析（{unit} {number}：{why}）"
  "{lost} of {count} rows could not be read (first at {unit:phrase} {number}: {why:phrase})": "{count} 行中有 {lost} 行无法解析（首次出现在{unit} {number}：{why}）"
  line: 行
  row: 行
  record: 记录
  the last line is cut off: 最后一行不完整
  the compressed data ends early, so the end of the file is missing: 压缩数据提前结束，文件末尾缺失
  Elasticsearch timed out or lost shards while it answered: Elasticsearch 在查询时超时或有分片失败
  Grafana's line limit was reached, so lines are missing: 达到了 Grafana 的行数上限，日志有缺失
  "the server marked this answer as incomplete: {warning:text}": "服务端标记该结果不完整：{warning}"
  "{count} samples were left out because their series has another value at the same time": "有 {count} 个采样点因同一时刻存在不同的值而被跳过"
  names no entity: 没有指明对象
  names no metric: 没有指标名
  names no entity or no metric: 缺少对象或指标名
  has no summary: 没有摘要
  has no message: 没有日志内容
  has no trace_id or no span_id: 缺少 trace_id 或 span_id
  "has no {field}": "缺少 {field}"
  "has {cells} cells, and the header {columns}": "有 {cells} 列，而表头有 {columns} 列"
  its quotes do not pair up: 引号不成对
  is not an object: 不是 JSON 对象
  is not a line of key=value pairs: 不是 key=value 格式
  starts with no time: 行首没有时间
  "starts with no time: {line:text}": "行首没有时间：{line}"
  "cannot read the time {text:text}": "无法解析时间 {text}"
  "cannot read the value {text:text}": "无法解析数值 {text}"
  "cannot read the duration {text:text}": "无法解析时长 {text}"
  is a native histogram or has no list of values: 是原生直方图，或没有数值列表
  has a sample that is not [time, value]: 有采样点不是 [time, value] 格式
  ends before it begins: 结束时间早于开始时间
  is no sound span: 不是有效的 span
  has a start that is no time in its format's unit: 开始时间不符合该格式的时间单位
  is not laid out as its format has it: 结构不符合该格式

  # Captured bundles
  left out of the capture to keep it small: 为控制体积没有留存
  only the captured series were ranked: 只对已留存的序列做了排序
  "captured data is no longer in {file}": "留存的数据已不在 {file} 中"
  "captured traces are no longer in {file}": "留存的调用链已不在 {file} 中"
  "the {kind:phrase} of {entity} were not captured": "没有留存 {entity} 的{kind}"
  this time was not captured: 没有留存这个时段
  not all of this time was captured: 这个时段没有完整留存
  this count was not captured, only a sample of lines: 没有留存这项计数，只有日志抽样
  this count was not captured, only a sample of traces: 没有留存这项计数，只有调用链抽样
