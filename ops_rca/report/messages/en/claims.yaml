# The answer to somebody's claim, and the review of a fix.
version: 1
messages:
  # How a claim was read
  claim.cause_is: "the cause is {what}"
  claim.cause_is_not: "the cause is not {what}"
  claim.shows_as: "it shows as {what}"
  claim.not_so: "not so: {what}"
  claim.nothing_wrong: "nothing is wrong at {what}"
  claim.led_to: "{cause}; it led to {effects}"
  claim.kind: "the {kind:phrase} ({entities})"
  claim.none_found: none found
  claim.anywhere: any entity
  claim.and: " and "
  claim.and_also: "; and "
  claim.or_else: "; or "
  claim.not_read: nothing that can be checked
  claim.by_model: "{reading} (read by the model)"

  # The answer
  claim.sentence: "{text}."
  claim.two: "{one}. {other}"
  claim.also: "also, {what}"
  claim.at: "at {entity}, {what}"
  claim.unmapped: the claim cannot be mapped to checks
  claim.stranger: 'no entity in the data is called "{name}"'
  claim.no_such_kind: "no entity in the data is recognised as the {kind:phrase}"
  claim.not_all_seen: what is observed does not show it, but not all is observed
  claim.confirmed: "the diagnosis confirms it: {fault}"
  claim.one_source: "the data shows {fault} and no rival; with one kind of source, that is not confirmed"
  claim.unmeasured: "nothing measures that at {entity}"
  claim.effect: "{what}; that is an effect of {fault}"
  claim.off_path: "it is so at {entity}, but {why}"
  claim.leads_nowhere: "{what}, but that does not lead to the symptom"
  claim.not_shown: "{what}, but it is not shown to be the cause"
  claim.affected: "{entity} is affected, but as an effect of {fault}"
  claim.partly_seen: "{entity} is not fully observed"
  claim.unseen: "{entity} is not observed"
  claim.no_device: no network device is in the data
  claim.steady: "nothing left its baseline at {entities:listed}"
  claim.set_off: "the {change:edits} set off {fault}, the confirmed cause"
  claim.no_records: the change records are missing or incomplete
  claim.no_change: no change is recorded
  claim.no_change_at: "no change is recorded at {entities:listed}"
  claim.change: "the {change:edits} on {entity}"
  claim.untied: "neither content nor effect ties {change} to the symptom"
  claim.change_not_shown: "{change} is not shown to be the cause"
  claim.did_not_lead: "{cause}; but it did not lead to that: {why}"
  claim.may_not_lead: "{cause}; but it is not shown to have led to that: {why}"
  claim.no_harm_traced: "no harm is traced from it to {entities:listed}"
  claim.diagnosis.confirmed: "the confirmed cause is {causes}"
  claim.diagnosis.suspected: "the diagnosis suspects {causes}, but cannot confirm it"
  claim.diagnosis.unknown: the cause is unknown
  claim.diagnosis.no_incident: "the data shows no incident: {headline}"
  claim.how_to_ask: The claim names no kind of fault, behaviour or entity that maps to checks.
  claim.how_to_ask.next: Say what is wrong and where, as in "the database pool is full" or "the deploy of checkout caused it".
  claim.undecided: "The data of {entity} cannot decide the claim."
  claim.undecided.next: "Look at {entity} yourself, or add the series, logs or change records that would show it."

  # The review of a fix
  fix.cosmetic: it changes only wording or layout
  fix.alert: it edits an alert, and so mends nothing; whether the alert still fires cannot be told
  fix.quietens: the alert fires later or not at all, and the system behaves as before
  fix.sharpens: it makes an alert fire sooner, and the system behaves as before
  fix.no_incident: the data shows no incident to fix
  fix.no_cause: the cause is unknown, so no edit can be shown to address it
  fix.suspected: "the cause is only suspected; if the suspicion is right, {reason}"
  fix.wrong_way: "it goes the wrong way: {fault} calls for {needed}"
  fix.no_direction: "the diff does not show which way {key} moves"
  fix.no_bearing: "the {setting} setting has no bearing on {fault}"
  fix.no_rule: "no rule says what this edit does to {fault}"
  fix.clients_pool: a client's pool
  fix.victim: "it edits {place}, which only suffers from {fault}; no rule says what it does there"
  fix.elsewhere: "it edits {place}, and the cause is {fault}"
  fix.trigger: "the {change:change}, which set off {fault}"
  fix.undoes: "it undoes {key} of {trigger}{proviso}"
  fix.further: "it goes the wrong way: {key} went from {was} to {now} in {trigger}"
  fix.not_restored: "it does not restore {key} {was}, from before {trigger}"
  fix.part_way: ", though not all the way to {was}"
  fix.turns_back: "it turns {key} back{extent}, against {trigger}{proviso}"
  fix.recreates: "it undoes `{statement}`, which set off {fault}{proviso}"
  fix.rolls_back: "it rolls back {version}, which set off {fault}"
  fix.waits_longer: "callers wait longer for a connection, while {fault} goes on"
  fix.other_rule: "it is not the {role:phrase} edit that set off {fault}; check that it covers the same traffic"
  fix.remedy: "{move} is a remedy for {fault}{proviso}"
  fix.breaks_loop: "the trigger has passed, and it breaks the retries of {entity} that go on"
  fix.masks: "{move} may ease the symptom, but {fault} goes on"
  fix.masks_at: "{move} at {place} may ease the symptom, but {fault} goes on"
  fix.proviso: "; the diff does not say where it applies, so apply it to {entity}"
  fix.adding: "adding the {rule}"
  fix.lifting: "lifting the {rule}"
  fix.discard_route: discard route
  fix.higher: "a higher {setting} setting"
  fix.lower: "a lower {setting} setting"
