package dev.belay.opentelemetry;

import static java.util.Map.entry;

import dev.belay.spi.Tracing;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Records Belay's spans through OpenTelemetry, after its conventions for generative AI. They hold no argument, result,
 * prompt or exception. Immutable.
 *
 * <pre>{@code
 * Belay.builder().tracing(OpenTelemetryTracing.of(openTelemetry))
 * }</pre>
 *
 * <p>Each attempt, wait, reconciliation and failed check is a span event. The spans have these attributes:
 *
 * <ul>
 *   <li>On a tool's span, {@code gen_ai.operation.name}, {@code gen_ai.tool.name} and {@code gen_ai.tool.type}.
 *       Tool-call ids are left out, because a model writes them.
 *   <li>On a model's span, {@code gen_ai.operation.name}, {@code gen_ai.provider.name} and
 *       {@code gen_ai.request.model}, which are read from {@code belay.dependency}. With a {@code modelDependency} of
 *       your own, the provider is {@code _OTHER} and the span is named {@code chat}. {@code gen_ai.usage.input_tokens}
 *       and {@code gen_ai.usage.output_tokens} are the provider's counts, or estimates where it gave none.
 *   <li>On the spans of tools, approvals and recovery, {@code belay.status}, {@code belay.effect},
 *       {@code belay.failure_class}, {@code belay.operation.id} and {@code belay.arguments.hash}.
 *   <li>On all but the task's, the totals {@code belay.attempts}, {@code belay.requests} and
 *       {@code belay.waited_seconds}.
 *   <li>{@code belay.validation.arguments} and {@code belay.validation.result}, and on the task
 *       {@code belay.validation.answer} and {@code belay.validation.tool_name}. Each is {@code VALID} or the failure
 *       class of the latest check.
 *   <li>On a task and its calls, {@code belay.prompt.version} and {@code belay.contract.version}. On a task that ended
 *       early, {@code belay.stopped_by} says why.
 *   <li>On a span with the status {@code ERROR}, {@code error.type} is the failure class or {@code BLOCKED}. A call is
 *       an error if it failed, was unavailable or blocked, or is in doubt.
 * </ul>
 */
public final class OpenTelemetryTracing implements Tracing {
    static final String SCOPE = "dev.belay";

    private static final String OPERATION = "gen_ai.operation.name";
    private static final String TOOL = "gen_ai.tool.name";

    /** From the provider in a model's default dependency, {@code provider/model}, to the conventions' name for it. */
    private static final Map<String, String> PROVIDERS = Map.ofEntries(
            entry("open_ai", "openai"),
            entry("anthropic", "anthropic"),
            entry("amazon_bedrock", "aws.bedrock"),
            entry("azure_open_ai", "azure.ai.openai"),
            entry("microsoft_foundry", "azure.ai.inference"),
            entry("github_models", "azure.ai.inference"),
            entry("google_ai_gemini", "gcp.gemini"),
            entry("google_genai", "gcp.gen_ai"),
            entry("google_vertex_ai_gemini", "gcp.vertex_ai"),
            entry("google_vertex_ai_anthropic", "gcp.vertex_ai"),
            entry("mistral_ai", "mistral_ai"),
            entry("cohere", "cohere"),
            entry("watsonx", "ibm.watsonx.ai"),
            entry("ollama", "ollama"),
            entry("other", "_OTHER"));

    private final Tracer tracer;

    private OpenTelemetryTracing(Tracer tracer) {
        this.tracer = tracer;
    }

    /** Records under the instrumentation scope {@code dev.belay}. */
    public static OpenTelemetryTracing of(OpenTelemetry openTelemetry) {
        return new OpenTelemetryTracing(openTelemetry.getTracer(SCOPE));
    }

    @Override
    public Span start(Kind kind, String subject, @Nullable Span parent) {
        SpanBuilder span = switch (kind) {
            case TASK -> tracer.spanBuilder("belay.task");
            case TOOL ->
                tracer.spanBuilder("execute_tool " + subject)
                        .setAttribute(OPERATION, "execute_tool")
                        .setAttribute(TOOL, subject)
                        .setAttribute("gen_ai.tool.type", "function");
            case MODEL -> chat(subject);
            case APPROVAL -> tracer.spanBuilder("belay.approval " + subject).setAttribute(TOOL, subject);
            case RECOVERY -> tracer.spanBuilder("belay.recovery " + subject).setAttribute(TOOL, subject);
        };
        // The whole context, so that the caller's baggage reaches the tool too.
        Context context = parent instanceof BelaySpan task ? task.context() : Context.current();
        return new BelaySpan(context.with(span.setParent(context).startSpan()));
    }

    private SpanBuilder chat(String dependency) {
        String[] parts = dependency.split("/", 2);
        String provider = PROVIDERS.get(parts[0]);
        String model = provider != null && parts.length == 2 ? parts[1] : null;
        SpanBuilder span = tracer.spanBuilder(model == null ? "chat" : "chat " + model)
                .setSpanKind(SpanKind.CLIENT)
                .setAttribute(OPERATION, "chat")
                .setAttribute("gen_ai.provider.name", Objects.requireNonNullElse(provider, "_OTHER"))
                .setAttribute("belay.dependency", dependency);
        return model == null ? span : span.setAttribute("gen_ai.request.model", model);
    }
}
