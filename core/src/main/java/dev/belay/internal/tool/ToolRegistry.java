package dev.belay.internal.tool;

import static dev.belay.internal.tool.DefinitionCheck.refusal;

import dev.belay.FailureContext;
import dev.belay.Policy;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.failure.FailureSettings;
import dev.belay.internal.settings.Settings;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The registered tools, by name. It runs the checks of this package on each as it is registered. */
public final class ToolRegistry {
    private final Map<String, RegisteredTool> tools = new LinkedHashMap<>();
    private final Map<String, ToolBinder> controls = new HashMap<>();
    private final Map<String, RegisteredTool> sideEffects = new LinkedHashMap<>();
    private final Map<String, RegisteredTool> undos = new HashMap<>();
    private final Set<String> names = new LinkedHashSet<>();
    private final List<ToolDefinition> definitions;

    /** Takes what {@link #definitionsIn} gave. */
    public ToolRegistry(Settings settings, List<ToolDefinition> declared, Binders binders, Clock clock) {
        for (ToolDefinition definition : declared) {
            String name = definition.name();
            ToolBinder binder = binders.forTool(definition);
            RegisteredTool tool = new RegisteredTool(
                    binder.definition(),
                    binder,
                    callee(definition, settings, clock),
                    List.copyOf(settings.resultValidators.getOrDefault(name, List.of())));
            tools.put(name, tool);
            if (!definition.effect().isReadOnly()) {
                sideEffects.put(name, tool);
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

    /** The tools of the registered objects. {@code prepare} turns a tool as it was declared into the one that is run. */
    public static List<ToolDefinition> definitionsIn(Settings settings, UnaryOperator<ToolDefinition> prepare) {
        List<ToolDefinition> definitions = new ArrayList<>();
        Map<String, Object> sources = new HashMap<>();
        for (Object source : settings.tools) {
            for (ToolDefinition declared : Wrappers.definitionsOf(source)) {
                ToolDefinition definition = prepare.apply(declared);
                Object earlier = sources.put(definition.name(), source);
                if (earlier != null) {
                    throw new IllegalArgumentException("Two tools are named '" + definition.name() + "', in "
                            + earlier.getClass().getName() + " and "
                            + source.getClass().getName()
                            + ". Register each object once, or rename one with @Tool(name = ...).");
                }
                DefinitionCheck.verify(definition, settings);
                definitions.add(definition);
            }
        }
        return definitions;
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
