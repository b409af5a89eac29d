package dev.belay.processor;

import java.util.Locale;
import java.util.Optional;
import javax.lang.model.type.DeclaredType;

/** Jackson's built-in naming strategies, which the processor cannot run because Jackson is not on its path. */
final class Naming {
    private Naming() {}

    static String apply(String name, DeclaredType owner, Annotations annotations) throws Unbindable {
        Optional<DeclaredType> strategy = annotations
                .findInDatabind("JsonNaming")
                .flatMap(naming -> naming.types("value").stream().findFirst());
        if (strategy.isEmpty()) {
            return name;
        }
        return switch (Mirrors.name(strategy.get())
                .replaceFirst("^(com\\.fasterxml|tools)\\.jackson\\.databind\\.(PropertyNamingStrategies\\.)?", "")) {
            case "PropertyNamingStrategy", "LowerCamelCaseStrategy" -> name;
            case "UpperCamelCaseStrategy" -> Character.toUpperCase(name.charAt(0)) + name.substring(1);
            case "LowerCaseStrategy" -> name.toLowerCase(Locale.ROOT);
            case "SnakeCaseStrategy" -> snake(name).toLowerCase(Locale.ROOT);
            case "UpperSnakeCaseStrategy" -> snake(name).toUpperCase(Locale.ROOT);
            case "KebabCaseStrategy" -> separated(name, "-");
            case "LowerDotCaseStrategy" -> separated(name, ".");
            default ->
                throw new Unbindable(
                        owner,
                        "has a naming strategy that only running code knows. Use one of PropertyNamingStrategies, or @JsonProperty");
        };
    }

    /** A run of capitals is one word with what follows it: {@code theURLPath} is {@code the_urlpath}. */
    private static String snake(String name) {
        return name.replaceFirst("^_", "").replaceAll("(?<=[^\\p{Lu}_])(?=\\p{Lu})", "_");
    }

    /** Here the last capital of a run starts the next word: {@code theURLPath} is {@code the-url-path}. */
    private static String separated(String name, String separator) {
        return name.replaceAll("(?<=\\P{Lu})(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\P{Lu})", separator)
                .toLowerCase(Locale.ROOT);
    }
}
