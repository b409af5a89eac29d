package dev.belay.mcp;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns an MCP server's tools into a {@link ToolSet}, for {@code Belay.builder().tools(...)}. A tool that is not declared
 * here is a side effect. The methods take the server's names; the model and Belay's settings know {@code refund} on the
 * connection {@code shop} as {@code shop_refund}. Not thread-safe.
 */
public final class McpTools {
    private static final Logger LOG = LoggerFactory.getLogger(McpTools.class);

    private final McpConnection server;
    private final Map<String, ToolEffect> effects = new HashMap<>();
    private final Map<String, Reconciler> reconcilers = new HashMap<>();
    private boolean trustsHints;
    private boolean declaredOnly;
    private boolean rejectsOnErrorResults;

    /** Finds out whether a call in doubt was applied. It is called from many threads. */
    @FunctionalInterface
    public interface Reconciler {
        /** Gets the call's arguments, and on a success answers with the text that the tool would have returned. */
        Reconciliation<String> find(JsonNode arguments, Attempt attempt) throws Exception;
    }

    private McpTools(McpConnection server) {
        this.server = server;
    }

    /** Starts with all of the server's tools as side effects. */
    public static McpTools of(McpConnection server) {
        return new McpTools(server);
    }

    /** Says what a tool does, whatever its server hints. Call it idempotent only if the server honours the key. */
    public McpTools declare(String tool, ToolEffect effect) {
        effects.put(tool, effect);
        return this;
    }

    /** Declares a side effect together with its reconciler. */
    public McpTools declare(String tool, ToolEffect effect, Reconciler reconciler) {
        if (effect.isReadOnly()) {
            throw new IllegalArgumentException("The tool '" + tool + "' is a read, so it has nothing to reconcile");
        }
        reconcilers.put(tool, reconciler);
        return declare(tool, effect);
    }

    /**
     * Believes this server's {@code readOnlyHint} and {@code idempotentHint} on undeclared tools. Off by default.
     *
     * <p>The first makes a tool a read, and the second makes it naturally idempotent.
     */
    public McpTools trustHints() {
        trustsHints = true;
        return this;
    }

    /**
     * Says that this server's tools answer with {@code isError} only when they have changed nothing, as {@code
     * withRejectOn(McpToolError.class)} does for one tool. An error that speaks of a timeout or a lost connection stays unknown.
     * Off by default.
     */
    public McpTools rejectOnErrorResults() {
        rejectsOnErrorResults = true;
        return this;
    }

    /** Leaves out every tool that is not declared. By default all are offered. */
    public McpTools declaredOnly() {
        declaredOnly = true;
        return this;
    }

    /**
     * Asks the server for its tools, once. An undeclared one that is unusable is left out, with a warning.
     *
     * <p>A name gets the connection's prefix, {@code _} for each character that providers reject, and at most 64
     * characters. If two then collide, each that was changed also gets a hash of the server's name for it. Parameters
     * keep their names.
     *
     * <p>A tool is unusable if it requires MCP tasks, if it is listed twice, or if its description and schema pass
     * 100,000 characters. A server with more than 1,000 tools is refused.
     *
     * <p>A schema of any draft is rewritten as plain 2020-12, for both the model and the check of its arguments:
     *
     * <ul>
     *   <li>Providers take only an object at the root. So the properties under a root {@code allOf}, {@code anyOf},
     *       {@code oneOf}, {@code if} or {@code $ref} become the parameters, and the rule that joins them is added to
     *       the description. A root that is a map has only that rule.
     *   <li>Definitions are written out where they are used, unless they are recursive or would triple the schema.
     *       Those stay in {@code $defs}, which LangChain4j's Bedrock and Ollama clients drop.
     *   <li>What cannot be checked here is left to the server: a {@code $ref} that leads outside or nowhere, a
     *       malformed keyword, a pattern that Java cannot compile or would read differently, and {@code format}, apart
     *       from an empty date, time, duration, UUID or URI.
     *   <li>A schema loads nothing. The work of checking it, and each pattern, is capped in proportion to the
     *       arguments' length.
     *   <li>Nothing is coerced, so {@code "5"} is not a number. A null that the schema allows reaches the server, and
     *       makes the call differ from one that leaves the property out. A null or an empty string that an optional
     *       property's {@code type}, {@code enum} or {@code format} rules out counts as absent.
     * </ul>
     *
     * @throws IllegalArgumentException if a declared tool is missing or unusable
     */
    public ToolSet build() {
        List<ServerTool> listed = server.listTools().stream()
                .map(tool -> new ServerTool(server, tool))
                .filter(tool -> !declaredOnly || isDeclared(tool))
                .toList();
        Set<String> missing = new TreeSet<>(effects.keySet());
        listed.forEach(tool -> missing.remove(tool.name()));
        if (!missing.isEmpty()) {
            throw new IllegalArgumentException("The MCP server " + server.name() + " has no tool named " + missing
                    + ". Declare a tool by the server's own name for it, with no prefix.");
        }
        List<ToolDefinition> definitions = new ArrayList<>();
        Map<String, Long> uses = listed.stream().collect(groupingBy(ServerTool::offeredName, counting()));
        List<ServerTool> possibleReads = new ArrayList<>();
        listed.stream()
                .collect(groupingBy(
                        tool -> uses.getOrDefault(tool.offeredName(), 0L) > 1
                                ? tool.distinctName()
                                : tool.offeredName(),
                        TreeMap::new,
                        toList()))
                .forEach((name, namesakes) -> {
                    try {
                        definitions.add(define(name, namesakes));
                        namesakes.stream().filter(this::mayBeAnUndeclaredRead).forEach(possibleReads::add);
                    } catch (IllegalArgumentException e) {
                        String problem = "The MCP tool " + name + " cannot be offered: " + e.getMessage();
                        if (namesakes.stream().anyMatch(this::isDeclared)) {
                            throw new IllegalArgumentException(problem, e);
                        }
                        LOG.warn("{}. It is left out.", problem);
                        ExceptionLog.log(problem, e);
                    }
                });
        adviseOn(possibleReads);
        List<ToolDefinition> fixed = List.copyOf(definitions);
        return () -> fixed;
    }

    private boolean isDeclared(ServerTool tool) {
        return effects.containsKey(tool.name());
    }

    private ToolDefinition define(String name, List<ServerTool> namesakes) {
        // Choosing one would let the order of a list decide which tool a stored operation runs.
        if (namesakes.size() > 1) {
            throw new IllegalArgumentException("several of the server's tools would have that name");
        }
        ServerTool tool = namesakes.get(0);
        return tool.define(name, effectOf(tool), reconcilers.get(tool.name()));
    }

    private ToolEffect effectOf(ServerTool tool) {
        ToolEffect effect =
                effects.getOrDefault(tool.name(), trustsHints ? tool.hintedEffect() : ToolEffect.sideEffect());
        if (effect.dependency().isEmpty()) {
            effect = effect.withBroadDependency(server.name());
        }
        // A call is one request, so a refused connection or a 401 shows that the tool was never reached.
        if (!effect.isReadOnly() && server.sendsOnce()) {
            effect = effect.withSingleChange();
        }
        return rejectsOnErrorResults ? rejectingErrorResults(effect) : effect;
    }

    @SuppressWarnings("unchecked") // Every element is a class of Throwable.
    private static ToolEffect rejectingErrorResults(ToolEffect effect) {
        return effect.withRejectOn(
                (Class<? extends Throwable>[]) Stream.concat(effect.rejectOn().stream(), Stream.of(McpToolError.class))
                        .toArray(Class<?>[]::new));
    }

    private boolean mayBeAnUndeclaredRead(ServerTool tool) {
        return !isDeclared(tool) && tool.mayOnlyRead() && !effectOf(tool).isReadOnly();
    }

    /** A read that runs as a side effect is not run again for an equal call, and its failures go to review. */
    private void adviseOn(List<ServerTool> possibleReads) {
        List<String> hinted = quotedNames(
                possibleReads.stream().filter(tool -> tool.hintedEffect().isReadOnly()));
        List<String> unhinted = quotedNames(
                possibleReads.stream().filter(tool -> !tool.hintedEffect().isReadOnly()));
        if (!hinted.isEmpty()) {
            LOG.warn(
                    "The MCP server {} hints that {} only read, but they run as side effects. Add .trustHints() if you trust"
                            + " the server, or .declare({}, ToolEffect.readOnly()) and so on.",
                    server.name(),
                    hinted,
                    hinted.get(0));
        }
        if (!unhinted.isEmpty()) {
            LOG.info(
                    "The MCP server {} does not say whether {} only read, so they run as side effects. For one that only"
                            + " reads, add .declare(name, ToolEffect.readOnly()).",
                    server.name(),
                    unhinted);
        }
    }

    /** As Java literals, which also keeps a server's line breaks out of the log. */
    private static List<String> quotedNames(Stream<ServerTool> tools) {
        return tools.map(tool -> TextNode.valueOf(tool.name()).toString()).toList();
    }
}
