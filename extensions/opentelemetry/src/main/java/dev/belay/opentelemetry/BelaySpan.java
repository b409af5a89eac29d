package dev.belay.opentelemetry;

import static dev.belay.opentelemetry.OpenTelemetryMeters.seconds;

import dev.belay.BelayEvent;
import dev.belay.spi.Tracing;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Writes Belay's events to a span: each step as a span event, and the totals and the outcome as attributes. */
final class BelaySpan implements Tracing.Span {
    private static final String FAILURE_CLASS = "belay.failure_class";
    private static final String EFFECT = "belay.effect";
    private static final String REQUESTS = "belay.requests";

    private final Context context;
    private final Span span;

    // Guarded by this.
    private long attempts;
    private long requests;
    private Duration waited = Duration.ZERO;

    BelaySpan(Context context) {
        this.context = context;
        span = Span.fromContext(context);
    }

    Context context() {
        return context;
    }

    @Override
    public synchronized void onEvent(BelayEvent event) {
        if (!span.isRecording()) {
            return;
        }
        if (event instanceof BelayEvent.Attempted attempt) {
            attempted(attempt);
        } else if (event instanceof BelayEvent.Waiting wait) {
            waited = waited.plus(wait.duration());
            span.setAttribute("belay.waited_seconds", seconds(waited));
            span.addEvent("belay.wait", lasting(wait.duration()).build());
        } else if (event instanceof BelayEvent.Validated check) {
            validated(check);
        } else if (event instanceof BelayEvent.Reconciled inquiry) {
            span.addEvent(
                    "belay.reconciliation",
                    Attributes.builder().put(EFFECT, inquiry.answer().name()).build());
        } else if (event instanceof BelayEvent.Called call) {
            called(call);
        } else if (event instanceof BelayEvent.ModelCalled call) {
            modelCalled(call);
        }
    }

    private void attempted(BelayEvent.Attempted attempt) {
        attempts++;
        requests += attempt.requests();
        AttributesBuilder details = lasting(attempt.took())
                .put("belay.attempt.number", attempt.number())
                .put(REQUESTS, attempt.requests());
        attempt.failure()
                .ifPresent(failure -> details.put(
                                FAILURE_CLASS, failure.failureClass().name())
                        .put(EFFECT, failure.effect().name()));
        span.addEvent("belay.attempt", details.build());
    }

    /** An event as well as an attribute, since an answer may be checked again after a repair. */
    private void validated(BelayEvent.Validated check) {
        String name = "belay.validation." + check.part().name().toLowerCase(Locale.ROOT);
        String finding = check.failureClass().map(Enum::name).orElse("VALID");
        span.setAttribute(name, finding);
        if (check.failureClass().isPresent()) {
            span.addEvent(name, Attributes.builder().put(FAILURE_CLASS, finding).build());
        }
    }

    private void called(BelayEvent.Called call) {
        setTotals();
        set("belay.status", call.status().name());
        set(EFFECT, call.effect().name());
        call.operationId().ifPresent(id -> set("belay.operation.id", id));
        call.failureClass().ifPresent(failure -> set(FAILURE_CLASS, failure.name()));
        boolean failed = switch (call.status()) {
            case SUCCEEDED, ALREADY_DONE, AWAITING_APPROVAL, IN_PROGRESS, ACCEPTED, UNDONE -> false;
            case FAILED, TOOL_UNAVAILABLE, OUTCOME_UNKNOWN, NEEDS_REVIEW, BLOCKED -> true;
        };
        if (failed) {
            fail(call.failureClass().map(Enum::name).orElse(call.status().name()));
        }
    }

    private void modelCalled(BelayEvent.ModelCalled call) {
        setTotals();
        if (call.failureClass().isPresent()) {
            fail(call.failureClass().get().name());
        } else {
            span.setAttribute("gen_ai.usage.input_tokens", call.inputTokens());
            span.setAttribute("gen_ai.usage.output_tokens", call.outputTokens());
        }
    }

    private void setTotals() {
        span.setAttribute("belay.attempts", attempts);
        span.setAttribute(REQUESTS, requests);
    }

    private void fail(String type) {
        span.setStatus(StatusCode.ERROR);
        set("error.type", type);
    }

    private static AttributesBuilder lasting(Duration duration) {
        return Attributes.builder().put("belay.seconds", seconds(duration));
    }

    @Override
    public boolean isRecording() {
        return span.isRecording();
    }

    @Override
    public void set(String attribute, String value) {
        span.setAttribute(attribute, value);
    }

    @Override
    public void link(String traceparent) {
        String[] parts = traceparent.split("-", 4);
        span.addLink(SpanContext.createFromRemoteParent(
                parts[1], parts[2], TraceFlags.fromHex(parts[3], 0), TraceState.getDefault()));
    }

    @Override
    public Optional<String> traceparent() {
        Map<String, String> headers = new HashMap<>();
        W3CTraceContextPropagator.getInstance()
                .inject(context, headers, (unused, name, value) -> headers.put(name, value));
        return Optional.ofNullable(headers.get("traceparent"));
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The caller runs what is returned.
    public Runnable makeCurrent() {
        Scope scope = context.makeCurrent();
        return scope::close;
    }

    @Override
    public void end() {
        span.end();
    }
}
