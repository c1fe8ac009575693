# What the suite cannot try, because no tool here does it. An entry that passes fails the run.
server:
  # A tool has no sampling or roots, and the only form is the gate's own, which `interop` tries.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  - input-required-result-missing-input-response
  - input-required-result-multi-round
  - input-required-result-multiple-input-requests
  - input-required-result-non-tool-request
  - input-required-result-request-state
  - input-required-result-result-type
  - input-required-result-tampered-state
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  # Schemas are kept to the subset that every client reads: no $defs, no x-mcp-header.
  - json-schema-2020-12
  - http-custom-header-server-validation
  # The server logs one message for each call, and this wants three from the tool itself.
  - tools-call-with-logging
  # This wants a tool that closes its stream early, and empty events that older clients reject.
  - server-sse-polling
