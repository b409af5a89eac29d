package dev.belay.processor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.type.TypeMirror;

/** Checks a label's placeholders against the tool's arguments, and spells them with the names that the model sends. */
final class LabelReader {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]*)}");

    private final ArgumentTypes types;
    private final Problems problems;
    private final Annotation sideEffect;

    LabelReader(ArgumentTypes types, Problems problems, Annotation sideEffect) {
        this.types = types;
        this.problems = problems;
        this.sideEffect = sideEffect;
    }

    String read(List<Property> arguments) {
        String label = sideEffect.text("label");
        String words = PLACEHOLDER.matcher(label).replaceAll("");
        if (words.contains("{") || words.contains("}")) {
            refuse("The label has a brace without its partner. Braces may only enclose an argument's name: {orderId}.");
        } else if (label.isBlank() && !label.isEmpty()) {
            refuse("The label is blank. Write the action in the user's words, or remove it.");
        }
        return PLACEHOLDER
                .matcher(label)
                .replaceAll(found -> Matcher.quoteReplacement("{" + asSent(found.group(1), arguments) + "}"));
    }

    private String asSent(String path, List<Property> arguments) {
        // A parameter's own name may have a dot in it.
        List<Property> whole = named(path, arguments);
        if (!whole.isEmpty()) {
            return whole.get(0).name();
        }
        List<String> sent = new ArrayList<>();
        List<Property> choices = arguments;
        for (String name : path.split("\\.", -1)) {
            List<Property> matches = named(name, choices);
            if (matches.isEmpty()) {
                refuse("The label's {" + path + "} names no argument. " + advice(sent, choices));
                return path;
            }
            if (matches.get(0).name().contains(".")) {
                refuse("The label's {" + path + "} is sent as '"
                        + matches.get(0).name() + "', and a dot separates the names in a path. Rename it.");
                return path;
            }
            sent.add(matches.get(0).name());
            choices = matches.stream()
                    .flatMap(match -> inside(match.type()).stream())
                    .toList();
        }
        return String.join(".", sent);
    }

    /** Several match where subtypes share a name. If a name is one value's in JSON and another's in Java, JSON wins. */
    private static List<Property> named(String name, List<Property> choices) {
        List<Property> sentAs =
                choices.stream().filter(each -> each.name().equals(name)).toList();
        return sentAs.isEmpty()
                ? choices.stream().filter(each -> each.javaName().equals(name)).toList()
                : sentAs;
    }

    private List<Property> inside(TypeMirror type) {
        try {
            Optional<TypeMirror> delegate = types.delegate(type);
            return types.properties(delegate.orElse(type));
        } catch (Unbindable e) {
            throw new IllegalStateException("A label is read only if the arguments can be bound", e);
        }
    }

    private static String advice(List<String> resolved, List<Property> choices) {
        String prefix = resolved.isEmpty() ? "" : String.join(".", resolved) + ".";
        List<String> placeholders = choices.stream()
                .map(each -> "{" + prefix + each.name() + "}")
                .distinct()
                .toList();
        if (!placeholders.isEmpty()) {
            return "Use one of " + String.join(", ", placeholders) + ".";
        }
        return resolved.isEmpty()
                ? "The model sends this tool none, so remove it."
                : "Use {" + String.join(".", resolved) + "}, which has no named parts.";
    }

    private void refuse(String message) {
        problems.addOnAttribute(sideEffect, "label", "%s", message);
    }
}
