package dev.belay.internal.metrics;

import dev.belay.spi.Meters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The catalogue of metrics. Every label's value is an enum's name, or a name that {@link LabelNames} has let through. */
enum Metric {
    CALLS("belay.calls", "", "Tool calls, by how they ended.", "tool", "status", "effect", "failure_class"),
    CALL_DURATION("belay.call.duration", "s", "How long tool calls took, with their waits.", "tool"),
    MODEL_CALLS("belay.model.calls", "", "Model calls, by how they ended.", "model", "failure_class"),
    MODEL_DURATION("belay.model.duration", "s", "How long model calls took, with their waits.", "model"),
    TOKENS("belay.model.tokens", "", "Tokens used, estimated where the provider gave no count.", "model", "type"),
    ATTEMPTS("belay.attempts", "", "Entries into tools and requests to models.", "subject", "failure_class"),
    RETRIES("belay.retries", "", "Attempts after the first.", "subject"),
    REQUESTS("belay.requests", "", "Downstream requests that attempts are known to have sent.", "subject"),
    WAITS("belay.wait.duration", "s", "Waits before attempts.", "subject"),
    VALIDATIONS(
            "belay.validations", "", "Checks of arguments, results and answers.", "subject", "part", "failure_class"),
    DUPLICATES(
            "belay.duplicates.prevented",
            "",
            "Calls that an earlier operation kept from becoming a new one.",
            "tool",
            "status"),
    RECONCILIATIONS("belay.reconciliations", "", "Questions to reconcilers, by answer.", "tool", "answer"),
    TRANSITIONS("belay.transitions", "", "Operations' changes of state.", "tool", "from", "to"),
    BREAKER("belay.breaker.state", "", "0 if the circuit is closed, 1 if half open, 2 if open.", "dependency"),
    UNRESOLVED("belay.operations.unresolved", "", "Operations in the ledger that are not settled.", "state"),
    OLDEST("belay.operations.oldest.age", "s", "The age of the oldest unsettled operation; 0 if none.", "state"),
    LEDGER("belay.ledger.readable", "", "1 if the ledger answered when last asked for its backlog, else 0.");

    private final String id;
    private final String unit;
    private final String description;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> labels;

    Metric(String id, String unit, String description, String... labels) {
        this.id = id;
        this.unit = unit;
        this.description = description;
        this.labels = List.of(labels);
    }

    Meters.Series with(List<String> values) {
        Map<String, String> labelled = new HashMap<>();
        for (int i = 0; i < labels.size(); i++) {
            labelled.put(labels.get(i), values.get(i));
        }
        return new Meters.Series(id, unit, description, labelled);
    }
}
