package dev.belay.internal.arguments;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.internal.arguments.shape.Problems;
import dev.belay.spi.Invocation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call's bound arguments. Everything but {@link #values()} comes from what was sent, so it is unaffected by what a
 * tool does to those objects. A read pays for a fingerprint or a stored form only if it asks for one. Thread-safe.
 */
public final class Arguments {
    private static final int LONG_SECRET = 8;

    private final String tool;
    private final Parameters parameters;
    private final Supplier<JsonNode> clean;
    private final Invocation invocation;
    private final @Nullable Object[] values;
    private volatile Supplier<JsonNode> inFormatOne;
    private volatile @Nullable ArgumentIdentity identity;
    private volatile @Nullable String stored;

    Arguments(String tool, Parameters parameters, JsonNode clean, Invocation invocation, Problems problems) {
        this(tool, parameters, () -> clean, invocation, parameters.bind(clean, invocation, problems));
    }

    Arguments(
            String tool,
            Parameters parameters,
            Supplier<JsonNode> clean,
            Invocation invocation,
            @Nullable Object[] values) {
        this.tool = tool;
        this.parameters = parameters;
        this.clean = clean;
        this.inFormatOne = clean;
        this.invocation = invocation;
        this.values = values;
    }

    /** The plain arguments object within a stored form. Nothing in it is masked. */
    public static String shown(String stored) {
        try {
            return stored.startsWith("[") ? Json.write(Json.read(stored).path(0)) : stored;
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The names of the arguments within a stored form. */
    public static List<String> namesIn(String stored) {
        try {
            return Json.read(shown(stored))
                    .propertyStream()
                    .map(Map.Entry::getKey)
                    .toList();
        } catch (JsonProcessingException e) {
            // A cipher that does not authenticate gives noise for a wrong key.
            return List.of();
        }
    }

    /** One value for each of the tool's parameters, in order. An {@code Attempt}'s is null. */
    public @Nullable Object[] values() {
        return values;
    }

    /** The same call bound to new objects, since a tool may have changed the last ones. */
    public Arguments fresh() throws InvalidValue {
        Problems problems = new Problems();
        Arguments fresh = new Arguments(tool, parameters, clean(), invocation, problems);
        InvalidValue.throwIfAny(problems);
        fresh.inFormatOne = inFormatOne;
        fresh.identity = identity;
        fresh.stored = stored;
        return fresh;
    }

    /** A hash of the tool's name and the values, the same for every way of writing them. */
    public String fingerprint() {
        return identify(new Problems()).fingerprint();
    }

    public ArgumentIdentity identity() {
        return identify(new Problems());
    }

    /** This call with the fingerprint and key that ledger format 1 gave it; empty if they are today's. */
    public Optional<Arguments> inFormatOne() {
        if (!parameters.keepsNulls()) {
            return Optional.empty();
        }
        Arguments former = new Arguments(tool, parameters, clean, invocation, values);
        former.identity = ArgumentIdentity.inFormatOne(tool, parameters, inFormatOne.get());
        return former.fingerprint().equals(fingerprint()) ? Optional.empty() : Optional.of(former);
    }

    /** This call as format 1 would have stored it, which was with no null outside raw JSON, lists and maps. */
    public Arguments asStoredInFormatOne() {
        JsonNode kept = CleanValues.withoutNullProperties(parameters.root(), inFormatOne.get(), false);
        return new Arguments(tool, parameters, kept, invocation, new Problems());
    }

    /** JSON from which {@link ToolBinder#restore} binds exactly these values. */
    public String stored() {
        try {
            return store();
        } catch (InvalidValue | IOException e) {
            throw new IllegalStateException("The arguments of " + tool + " cannot be stored", e);
        }
    }

    /** The arguments object with sensitive values masked; empty if the tool takes none. */
    public Optional<String> masked() {
        try {
            return parameters.hasSecrets()
                    ? Optional.of(Json.write(CleanValues.masked(parameters.root(), clean(), false)))
                    : Optional.empty();
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The text with a mask wherever it quotes one of this call's sensitive values whole. */
    public String maskedIn(String text) {
        if (!parameters.hasSecrets()) {
            return text;
        }
        JsonNode clean = clean();
        List<String> secrets = secretsIn(clean, CleanValues.masked(parameters.root(), clean, false))
                // Java writes a time without its seconds if they are zero.
                .flatMap(secret -> Stream.of(secret, secret.replaceFirst("(?<=\\d\\d:\\d\\d):00$", "")))
                .filter(secret -> !secret.isBlank())
                .distinct()
                .sorted(Comparator.comparing(String::length).reversed())
                .toList();
        String masked = text;
        for (String secret : secrets) {
            masked = masked.replaceAll(quotationOf(secret.strip()), Secrets.MASK);
        }
        return masked;
    }

    private static String quotationOf(String secret) {
        if (secret.length() < LONG_SECRET) {
            // A short value within a longer word or number is more likely chance, and a mask would give it away.
            return "(?<!\\p{Alnum})" + Pattern.quote(secret) + "(?!\\p{Alnum})";
        }
        // A service may group an account's or a card's number differently, or change its case.
        return secret.matches("(?=.*\\p{Alnum}{2})[\\p{Alnum} -]{1,64}")
                ? "(?i)" + String.join("[ -]*+", secret.replaceAll("[ -]", "").split(""))
                : Pattern.quote(secret);
    }

    /** The scalars that masking has changed or removed. */
    private static Stream<String> secretsIn(JsonNode clean, JsonNode masked) {
        if (clean.isArray()) {
            return IntStream.range(0, clean.size()).boxed().flatMap(i -> secretsIn(clean.get(i), masked.path(i)));
        }
        if (clean.isObject()) {
            // A masked map's keys are values too, unlike the names of a record's components, which seldom have digits.
            Stream<String> keys = clean.propertyStream()
                    .map(Map.Entry::getKey)
                    .filter(key -> !masked.has(key) && !key.matches("\\p{Alpha}+"));
            return Stream.concat(
                    keys,
                    clean.propertyStream().flatMap(each -> secretsIn(each.getValue(), masked.path(each.getKey()))));
        }
        return clean.isNull() || clean.equals(masked) ? Stream.empty() : Stream.of(clean.asText());
    }

    /** Keeps the arguments as they were before the tool's cleaner saw them, since format 1 hashed those. */
    void keepUncleaned(JsonNode uncleaned) {
        inFormatOne = () -> uncleaned;
    }

    JsonNode clean() {
        return clean.get();
    }

    ArgumentIdentity identify(Problems problems) {
        ArgumentIdentity known = identity;
        if (known == null) {
            known = ArgumentIdentity.of(tool, parameters, clean(), problems);
            identity = known;
        }
        return known;
    }

    String store() throws InvalidValue, IOException {
        String known = stored;
        if (known == null) {
            JsonNode form = clean();
            if (parameters.memoryId().isPresent()) {
                ArrayNode withId = Json.NODES.arrayNode().add(form);
                parameters.memoryId().get().store(invocation.memoryId(), withId);
                form = withId;
            }
            known = Json.write(form);
            stored = known;
        }
        return known;
    }
}
