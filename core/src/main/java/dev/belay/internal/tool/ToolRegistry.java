package dev.belay.internal.tool;

import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.belay.FailureContext;
import dev.belay.Pending;
import dev.belay.Policy;
import dev.belay.internal.Primitives;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.failure.FailureSettings;
import dev.belay.internal.settings.ResultCheck;
import dev.belay.internal.settings.Settings;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter.Source;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The registered tools, and the checks on them that only start-up can make. */
public final class ToolRegistry {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]{0,63}");

    private final Map<String, RegisteredTool> tools = new LinkedHashMap<>();
    private final Map<String, ToolBinder> controls = new HashMap<>();
    private final Map<String, RegisteredTool> sideEffects = new LinkedHashMap<>();
    private final Map<String, RegisteredTool> undos = new HashMap<>();
    private final Set<String> names = new LinkedHashSet<>();
    private final List<ToolDefinition> definitions;

    /** {@code prepare} turns a tool as it was declared into the one that is run. */
    public ToolRegistry(Settings settings, UnaryOperator<ToolDefinition> prepare, Binders binders, Clock clock) {
        Map<String, Object> sources = new HashMap<>();
        for (Object source : settings.tools) {
            for (ToolDefinition declared : Wrappers.definitionsOf(source)) {
                ToolDefinition definition = prepare.apply(declared);
                String name = definition.name();
                Object earlier = sources.put(name, source);
                if (earlier != null) {
                    throw new IllegalArgumentException("Two tools are named '" + name + "', in "
                            + earlier.getClass().getName() + " and "
                            + source.getClass().getName()
                            + ". Register each object once, or rename one with @Tool(name = ...).");
                }
                check(definition, settings);
                ToolBinder binder = binders.forTool(definition);
                tools.put(
                        name,
                        new RegisteredTool(
                                binder.definition(),
                                binder,
                                callee(definition, settings, clock),
                                List.copyOf(settings.resultValidators.getOrDefault(name, List.of()))));
                if (!definition.effect().isReadOnly()) {
                    sideEffects.put(name, tools.get(name));
                }
            }
        }
        tools.values().stream()
                .filter(tool -> !tool.effect().undoes().isEmpty())
                .forEach(this::addUndo);
        requireRegistered("policy", settings.toolPolicies.keySet());
        requireRegistered("classifierForTool", settings.toolClassifiers.keySet());
        requireRegistered("resultValidator", settings.resultValidators.keySet());
        new DependencyNames(tools.values()).check(settings);
        if (!sideEffects.isEmpty()) {
            ControlToolDefinitions.ALL.forEach(control -> controls.put(control.name(), binders.forTool(control)));
        }
        definitions = tools.values().stream()
                .filter(tool -> !tool.effect().hidden())
                .map(RegisteredTool::definition)
                .toList();
        definitions.forEach(definition -> names.add(definition.name()));
    }

    private void addUndo(RegisteredTool undo) {
        String name = undo.effect().undoes();
        RegisteredTool original = sideEffects.get(name);
        if (original == null) {
            throw refusal(
                    undo.name(),
                    "undoes '" + name + "', which is no registered side effect. Name one of " + sideEffects.keySet()
                            + ".");
        }
        RegisteredTool rival = undos.put(name, undo);
        if (rival != null) {
            throw refusal(name, "has two undos, '" + rival.name() + "' and '" + undo.name() + "'. Keep one of them.");
        }
        UndoCheck.verify(undo.definition(), original.definition());
    }

    private static void check(ToolDefinition definition, Settings settings) {
        String name = definition.name();
        ToolEffect effect = definition.effect();
        if (!NAME.matcher(name).matches()) {
            throw refusal(
                    name,
                    "has a name that providers reject. Use at most 64 letters, digits, '_' and '-', starting with a letter.");
        }
        if (ControlToolDefinitions.ALL.stream()
                .anyMatch(control -> control.name().equals(name))) {
            throw refusal(name, "has the name of one of Belay's control tools. Rename it.");
        }
        if (!effect.isReadOnly() && settings.ledger == null) {
            throw refusal(
                    name, "is a side effect, which needs a ledger. Add ledger(Path.of(\"belay.db\")) to the builder.");
        }
        if (!effect.scopes().isEmpty() && settings.authorizer == null) {
            throw refusal(
                    name,
                    "has the scopes " + effect.scopes()
                            + ", but no Authorizer checks them. Add authorizer(...) to the builder.");
        }
        if (settings.retired.contains(name)) {
            throw refusal(name, "is registered, so it is not gone for good. Remove retire(\"" + name + "\").");
        }
        if (!effect.finalAfter().isZero() && definition.reconciler().isEmpty()) {
            throw refusal(
                    name, "has finalAfter, but no reconciler to look for its change. Add one, or remove finalAfter.");
        }
        if (!effect.transactional() && takes(definition, Source.CONNECTION)) {
            throw refusal(
                    name, "takes a Connection, which only a transactional tool is given. Add withTransactional().");
        }
        if (effect.undoes().isEmpty() && (effect.hidden() || takes(definition, Source.UNDONE_RESULT))) {
            throw refusal(name, "is hidden or takes an undone result, as only an undo may. Add withUndoes(...).");
        }
        if (TypeFactory.rawClass(definition.resultType()) == Pending.class) {
            throw refusal(
                    name, "has Pending as its result type. Give returns(...) the type that it is completed with.");
        }
        Policy own = settings.toolPolicies.get(name);
        if (own != null && own.runsOnCallerThread() && !effect.isReadOnly()) {
            throw refusal(
                    name,
                    "is a side effect, which cannot run on the caller's thread. Remove onCallerThread() from its policy.");
        }
        Class<?> result = Primitives.boxed(TypeFactory.rawClass(definition.resultType()));
        for (ResultCheck<?> check : settings.resultValidators.getOrDefault(name, List.of())) {
            if (!Primitives.boxed(check.type()).isAssignableFrom(result)) {
                throw refusal(
                        name,
                        "returns " + result.getName() + ", but its result validator takes "
                                + check.type().getName() + ".");
            }
        }
    }

    private static boolean takes(ToolDefinition definition, Source source) {
        return definition.parameters().stream().anyMatch(parameter -> parameter.source() == source);
    }

    static IllegalArgumentException refusal(String tool, String problem) {
        return new IllegalArgumentException("The tool '" + tool + "' " + problem);
    }

    private static Callee callee(ToolDefinition definition, Settings settings, Clock clock) {
        String name = definition.name();
        ToolEffect effect = definition.effect();
        String dependency = effect.dependency().isEmpty() ? name : effect.dependency();
        Policy policy = settings.toolPolicies.getOrDefault(name, settings.policy);
        FailureContext context = new FailureContext(
                clock, Optional.of(name), Optional.of(dependency), effect.kind() == ToolEffect.Kind.KEYED);
        FailureSettings declared = new FailureSettings(
                effect.isReadOnly(),
                effect.singleChange() || effect.isReadOnly(),
                Stream.concat(effect.rejectOn().stream(), settings.rejectOn.stream())
                        .toList(),
                settings.explainedDependencies.contains(dependency));
        return new Callee(
                name, dependency, policy, context, declared, policy.runsOnCallerThread() && effect.isReadOnly());
    }

    private void requireRegistered(String setting, Set<String> names) {
        for (String name : names) {
            if (!tools.containsKey(name)) {
                throw new IllegalArgumentException(setting + "(\"" + name
                        + "\", ...) names no registered tool. The tools are " + tools.keySet() + ".");
            }
        }
    }

    @Nullable
    public RegisteredTool tool(String name) {
        return tools.get(name);
    }

    /** The binder of a control tool. They exist only beside side effects. */
    @Nullable
    public ToolBinder control(String name) {
        return controls.get(name);
    }

    /** The tool that reverses this one. */
    @Nullable
    public RegisteredTool undoOf(String tool) {
        return undos.get(tool);
    }

    /** The tools that a model or a program may call, which a hidden undo is not. */
    public Set<String> names() {
        return names;
    }

    public Stream<String> dependencies() {
        return tools.values().stream().map(tool -> tool.callee().dependency());
    }

    public Map<String, RegisteredTool> sideEffects() {
        return sideEffects;
    }

    /** The definitions of {@link #names}. */
    public List<ToolDefinition> definitions() {
        return definitions;
    }
}
