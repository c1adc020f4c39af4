# The draft of a postmortem. These are Markdown.
version: 1
messages:
  draft.title: "Postmortem draft: {title}"
  draft.summary: Summary
  draft.impact: Impact
  draft.timeline: "Timeline ({zone})"
  draft.trigger: Trigger
  draft.actions: Actions
  draft.lessons: Lessons
  draft.to_fill: _To fill in._
  draft.impact.to_fill: _To fill in._ Who was affected, how badly and for how long.
  draft.lessons.to_fill: _To fill in._ What went well, what did not, and what would have caught this sooner.
  draft.not_established: Not established. _To fill in._
  draft.opening.confirmed: "**Confirmed.** {headline}"
  draft.opening.suspected: "**Not confirmed.** {headline}"
  draft.opening.unknown: "**Cause unknown.** {headline}"
  draft.opening.no_incident: "**No incident.** {headline}"
  draft.true_cause: "**Recorded afterwards as the true cause:** {cause}. {note}"
  draft.nothing_wrong: nothing was wrong
  draft.from: "Drafted from run {run}."
  draft.from_sources: "Drafted from run {run}, which read {sources}."
  draft.time: Time
  draft.event: Event
  draft.noticed: "Noticed: {title}"
  draft.diagnosed: "Diagnosed as {verdict:phrase}"
  draft.change.tied: "Change on {entity} (tied to the chain): {summary}"
  draft.change.untied: "Change on {entity} (not tied to the chain): {summary}"
  draft.said: "{who} said (not checked): {text}"
  draft.somebody: Somebody
  draft.margin: "; it may have begun up to {seconds:count} s earlier"
  draft.recorded: True cause recorded
  draft.none: None was found.
  draft.suspected: "Suspected: {cause}"
  draft.leads: "Open leads: {leads}."
  draft.unmet: "Not confirmed, because: {rule}"
  draft.conflict: "Sources disagree: {summary}"
  draft.entity: Entity
  draft.action: Action
  draft.verify: How to see that it worked
  draft.owner: Owner
  draft.recheck: "After a fix, {command} runs the evidence again."
