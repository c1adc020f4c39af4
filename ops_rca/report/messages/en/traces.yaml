# The sentences about traces.
version: 1
messages:
  traces.such_as: "{what}; for example trace {trace}"
  traces.only: ", only on {replicas:listed}"
  traces.error: ': "{error:short}"'
  traces.unnamed: something that its spans do not name
  traces.slow: "{name:clipped} slowed from {before:amount} to {now:amount} at {onset:interval} ({count:count} of {among:count} sampled requests{only})"
  traces.slow.gist: its requests slowed
  traces.own: "{part}{entity}, {name:clipped}: its own time, less its calls, rose from {before:amount} to {now:amount} at {onset:interval} ({count:count} of {among:count} sampled requests{only})"
  traces.part: "{here:amount} of the added {whole:amount} is spent in "
  traces.own.gist: "its own time rose in {name:clipped}"
  traces.transit: "the time between {caller} and {callee} rose from {before:amount} to {now:amount} at {onset:interval} ({count:count} of {among:count} sampled calls{only})"
  traces.transit.gist: the time on the way to it rose
  traces.waits: "{caller} waits for {callee} in {name:clipped}: {now:amount}, against {before:amount} before {onset:interval} ({count:count} of {among:count} sampled calls{only})"
  traces.waits.gist: "calls of {name:clipped} slowed"
  traces.fails: "{count:count} of {among:count} sampled requests failed since {onset:interval}{only}, against {before:percent} before, as in {name:clipped}{error}"
  traces.counted: "{share:percent} of its stored spans failed since {onset:interval}, as in {name:clipped}{error}"
  traces.fails.gist: its requests fail
  traces.begins: "{count:count} of {among:count} sampled requests failed since {onset:interval}{only}, against {before:percent} before; in {here:count} the error begins here, in {name:clipped}{error}"
  traces.begins.gist: "errors begin in {name:clipped}{error}"
  traces.unanswered: "the call from {caller} to {callee} failed in {count:count} of {among:count} sampled requests since {onset:interval}{only}{error}"
  traces.stray: "{caller} began to call {callee} at {onset:interval}, and fails to in {count:count} of {among:count} sampled requests{only}{error}"
  traces.unanswered.gist: "calls from {caller} fail{error}"
  traces.multiplied: "{name:clipped} makes {now:count} calls to {callee} for each request, against {before:count} before {onset:interval} ({count:count} of {among:count} sampled requests{only})"
  traces.multiplied.gist: "its calls to {callee} for each request multiplied"
  traces.skipped: "{name:clipped} ends without {step:clipped} in {count:count} of {among:count} sampled requests since {onset:interval}{only}; all {before:count} before had it"
  traces.skipped.gist: "its requests no longer reach {step:clipped}"
  traces.steady: "{count:count} sampled requests to {entity} take {now:amount} (median; {before:amount} before), with no more failures"
