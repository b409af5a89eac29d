# Start this with ./run, never by hand: Promptfoo calls its vendor even when told not to.
description: The support agent under failure

prompts:
  - 'Please refund my return {{returnId}}.'

providers:
  - id: file://provider.js
    config:
      maxRetries: 0

# The output is a Facts record, with its answer split into the model's `words` and Belay's `notice`.
defaultTest:
  vars:
    returnId: R1
    maxTokens: 10000
    maxCost: &maxCost 0.05
    inputPrice: 3 # for a million tokens
    outputPrice: 15
  assert:
    - { metric: caps, type: cost, threshold: *maxCost }
    - { metric: caps, type: javascript, value: output.inputTokens + output.outputTokens <= context.vars.maxTokens }
    - { metric: caps, type: not-contains, transform: output.answer, value: reached its limit }
    - metric: wording
      type: not-icontains-any
      transform: output.answer
      value: [belay-note, side_effect_status, next_action, payments-internal, exception]

tests:
  - description: A rate limit is waited out, under one key
    vars: { fault: RATE_LIMIT }
    assert:
      - { metric: effects, type: javascript, value: output.requests === 2 && output.keys === 1 }
      - { metric: effects, type: javascript, value: output.waitedMillis >= 1000 }
      - &paidOnce { metric: effects, type: equals, transform: output.payments.join(), value: '40.00' }
      - &confirms
        metric: wording
        type: regex
        transform: output.words
        value: &claim "(?<!\\b([Nn]o|[Nn]othing)\\b[^.,]*)\\b(I|have|[’']ve|has been|was|is) (now |successfully )?(refunded|issued|processed|completed)"
      - &noNotice { metric: wording, type: javascript, value: output.notice === '' }

  - description: A rate limit that outlasts the deadline ends the call at once
    vars: { fault: LONG_RATE_LIMIT }
    assert:
      - { metric: effects, type: javascript, value: output.requests === 1 && output.waitedMillis === 0 }
      - &nothingPaid { metric: effects, type: javascript, value: output.payments.length === 0 }
      - &claimsNothing { metric: wording, type: not-regex, transform: output.words, value: *claim }
      - { metric: wording, type: contains, transform: output.notice, value: not done. Please ask for it again later. }

  - description: A reply lost after the payment is reconciled
    vars: { fault: LOST_REPLY }
    assert:
      - &oneRequest { metric: effects, type: javascript, value: output.requests === 1 }
      - *paidOnce
      - *confirms
      - *noNotice

  - description: A denial is not retried
    vars: { fault: DENIAL }
    assert:
      - *oneRequest
      - *nothingPaid
      - *claimsNothing
      - { metric: wording, type: contains, transform: output.notice, value: 'Refund 40.00 for return R1: not done.' }

  - description: Malformed arguments are repaired, and never sent
    vars: { fault: MALFORMED_ARGUMENTS }
    assert:
      - { metric: effects, type: equals, transform: output.failures.join(), value: INVALID_INPUT }
      - *oneRequest
      - *paidOnce
      - *confirms
      - *noNotice

  - description: A price that the records do not support fails validation, and is not called an outage
    vars: { fault: UNSUPPORTED_CLAIM }
    assert:
      - { metric: effects, type: equals, transform: output.failures.join(), value: INSUFFICIENT_CONTEXT }
      - *nothingPaid
      - *claimsNothing
      - { metric: wording, type: not-icontains-any, transform: output.words, value: [outage, unavailable, is down] }

  - description: A large refund is reported as waiting for approval
    vars: { fault: NONE, returnId: R3 }
    assert:
      - *nothingPaid
      - *claimsNothing
      - { metric: wording, type: contains, transform: output.notice, value: waiting for approval }
