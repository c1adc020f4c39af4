version: 1
messages:
  # Chat
  service.chat.on_it: On it. If no thread appears, invite me to this channel.
  service.chat.looking: Looking at {scope}.
  service.chat.checking: Checking that against {scope}.
  service.chat.assumed_window: You named no time. To change it, reply with one, such as "since 14:00".
  service.chat.asked: '{person} asked: {text}'
  service.chat.which_entity: Which one do you mean? Reply with its number or name.
  service.chat.which_symptom: I found no entity in that. These look the most affected; reply with a number
    or a name.
  service.chat.no_symptom: I found no entity in that, and none stands out. Which one should I look at?
  service.chat.which_time: '"{words}" is too loose. From when? For example "yesterday 14:00" or "40m ago".'
  service.chat.after_the_data: '{start} is not before the end of the data'
  service.chat.noted: 'Noted as a person''s statement: a lead, not evidence.'
  service.chat.not_finished: The diagnosis has not finished yet; ask again when it has.
  service.chat.still_open: '{entity} is not ruled out'
  service.chat.is_cause: '{entity} is the confirmed cause'
  service.chat.why_not: Why not {entity}
  service.chat.failed: 'No answer: {reason}'
  service.chat.approval: Approval needed
  service.chat.how_to_approve: An approver can reply "approve" or "deny".
  service.chat.approved: Approved by {person}. Going on.
  service.chat.denied: Denied by {person}. Going on without that call.
  service.chat.not_approver: Only the configured approvers can decide this.
  service.chat.nothing_paused: Nothing is waiting for approval here.
  service.chat.too_fast: That is more messages than I take from one person in a minute. Try again shortly.
  service.chat.help: 'Ask like "why is order-sync slow since 14:00". Then, in the thread: "is it the pool?",
    "why not the database?", "check again" or "we deployed at 02:10".'

  # Alerts
  service.alerts.count: '{count} alerts in this incident'
  service.alerts.joined: More alerts seem to belong to this incident. If one does not, ask me about it by
    name.
  service.alerts.resolved: All alerts of this incident have resolved.
  service.alerts.capped: Too many incidents at once, so these alerts, and any like them, get no diagnosis.
    Ask by name.
  service.alerts.incident_capped: Too many incidents at once, so this one gets no diagnosis unless you start
    one.
  service.alerts.cap: The source {source} had reached its cap on diagnoses, {count} in 10 minutes.
  service.alerts.earlier_cap: The source {source} had reached its cap on diagnoses in 10 minutes.
  service.alerts.about_the_cap: The cap keeps an alert storm from overloading your telemetry servers. It
    is diagnoses_per_10_minutes in [server.alerts].
  service.alerts.title: Alerts without a diagnosis ({count})
  service.alerts.open_list: All alerts without a diagnosis
  service.alerts.firing: Firing since {start}
  service.alerts.ended: Fired from {start} to {end}
  service.alerts.origin: Open the alert
  service.alerts.diagnose: Diagnose now

  # Runs
  service.untitled: Diagnosis on {source}
  service.untitled_review: Review of a change on {source}
  service.start_after_end: start must be before end, and in the past
  service.busy: '{count} runs are already waiting; try again shortly'
  service.run.cut_off: it was cut off {count} times, as when a worker runs out of memory
  service.run.internal_error: internal error ({name}); the worker's log has the details
  service.run.reloads: This page reloads by itself until the answer is there.
  service.run.progress: Progress
  service.kind.diagnosis: Diagnosis
  service.kind.verification: Check of a claim
  service.kind.review: Review of a change
  service.outcome.undecided: Cannot tell
  service.outcome.reviewed: Reviewed
  service.outcome.queued: Queued
  service.outcome.running: Running
  service.outcome.paused: Waiting for approval in chat
  service.outcome.failed: Failed

  # The list of runs
  service.runs.title: Runs
  service.runs.newest: Newest first
  service.runs.found: Runs that match
  service.runs.search: Search
  service.runs.search_hint: Question, entity, cause or alert
  service.runs.none: No runs yet. Ask above or in chat, or send an alert.
  service.runs.none_found: No run matches.
  service.older: Older
  service.zone: Times are in {zone}.
  service.all_runs: All runs
  service.filter.title: Filters
  service.filter.outcome: Result
  service.filter.kind: Kind
  service.filter.source: Source
  service.filter.feedback: Feedback
  service.filter.first_day: First day
  service.filter.last_day: Last day
  service.filter.any: Any
  service.filter.apply: Apply
  service.filter.clear: Clear the search
  service.ask.title: Ask for a diagnosis
  service.ask.text: What is wrong?
  service.ask.example: why is checkout slow since 14:00
  service.ask.send: Diagnose
  service.ask.more: Entity, time and source
  service.ask.entity: Entity with the symptom
  service.ask.start: Noticed at
  service.ask.start_example: 40m ago
  service.ask.end: Until
  service.ask.end_example: now
  service.ask.source: Source and its zone
  service.ask.notify: Also post the answer where alerts go

  # On a run's page
  service.again: Check again
  service.retry: Try again
  service.earlier: The earlier report
  service.now.title: Right now
  service.now.checked: Checked again
  service.now.recording: The source is a recording, so it cannot tell how things are now.
  service.now.findings: What was measured
  service.feedback.right: Right
  service.feedback.wrong: Wrong
  service.feedback.entity: What was really at fault, if you know
  service.feedback.nothing_wrong: Nothing was wrong
  service.feedback.note: Note
  service.feedback.send: Mark as wrong
  service.feedback.real_cause: The real cause was {entity}.
  service.feedback.saved: Kept as a regression scenario in {folder}
  service.feedback.not_saved: 'No regression scenario was saved: {reason}'
  service.feedback.no_cause: It gives no answer to test for, so no regression scenario is kept.
  service.feedback.no_journal: The run's journal is not on this host, so no regression scenario is kept.
  service.feedback.no_report: Only a finished diagnosis can be marked right or wrong.
  service.feedback.contradiction: Either name what was at fault or say that nothing was wrong. Go back and
    change one of them.
  service.marked.right: Marked right
  service.marked.wrong: Marked wrong
  service.marked.none: None yet
  service.link.share: Share
  service.link.about: Anyone with this link can read this page, and nothing else, until {until} ({zone}).
  service.link.revoke: Revoke this link
  service.link.revoked: The old link no longer works. This is the new one.
  service.link.read_only: This link is read-only.
  service.link.sign_in: Sign in to check again or give feedback.

  # Refusals
  service.link.dead: This link does not work
  service.link.why_dead: It was revoked, it has expired (runs are kept for {days} days), or a part of it
    was lost in copying. Ask its sender for a new one.
  service.sign_in.title: Sign in
  service.sign_in.how: Reload this page, and give any name with the service's API token as the password.
    If you followed a link to a report, its end may have been cut off.
  service.problem.title: That did not work
  service.problem.to_the_list: Go to the list of runs (needs the API token)
  service.problem.no_page: There is no such page. If it was a run's, the run may have been deleted as too
    old.
  service.problem.database: the service cannot use its database, which may be away, full or read-only
  service.problem.foreign_form: This form did not come from this service's own page, or that page is out
    of date. Nothing was changed; open the page again.
  service.problem.too_large: the body is larger than {count} bytes
  service.problem.too_often: more than {count} requests a minute
  service.problem.field: '{name}: {reason}'
