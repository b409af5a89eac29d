package dev.belay.internal.tool;

import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.belay.Pending;
import dev.belay.Policy;
import dev.belay.internal.Primitives;
import dev.belay.internal.settings.ResultCheck;
import dev.belay.internal.settings.Settings;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter.Source;
import java.util.List;
import java.util.regex.Pattern;

/** Refuses a tool whose definition contradicts itself or the builder's settings. */
final class DefinitionCheck {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]{0,63}");

    private DefinitionCheck() {}

    static void verify(ToolDefinition definition, Settings settings) {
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
}
