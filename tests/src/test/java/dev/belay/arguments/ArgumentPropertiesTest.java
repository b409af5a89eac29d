package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.belay.FailureClass;
import dev.belay.InputLimits;
import dev.belay.Outcome;
import dev.belay.annotations.ReadOnly;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.arguments.validation.Validators;
import dev.belay.spi.Invocation;
import dev.belay.spi.ToolEffect;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Seeded, so a failure can be repeated. */
class ArgumentPropertiesTest {
    enum Grade {
        NEW,
        USED
    }

    sealed interface Load {}

    record Box(@Size(min = 1, max = 2) List<@Positive Long> ids) implements Load {}

    record Bag(@Min(1) @Max(30) short kg, Optional<Grade> grade) implements Load {}

    record Part(@NotBlank @Size(max = 4) String sku, List<Part> parts) {}

    record Shipment(
            @Pattern(regexp = "[a-c]{1,2}") String code,
            Load load,
            @Nullable Part part,
            BigDecimal price,
            @DecimalMin(value = "0", inclusive = false) double weight,
            boolean fragile,
            Set<String> tags,
            @NotEmpty Map<String, @Nullable Integer> counts,
            Optional<LocalDate> day) {}

    static class Tools {
        @Tool
        @ReadOnly
        void ship(Shipment shipment, Optional<String> note) {}
    }

    private static final ObjectMapper JSON = new JsonMapper();
    private static final List<String> ODD_VALUES = List.of(
            "null", "0", "-1", "31", "1.5", "40000", "true", "''", "' '", "'ab'", "'abcde'", "'Box'", "'USED'", "[]",
            "[1,2,3]", "[null]", "{}", "{'x':1}");

    @AutoClose
    private static final Calls calls = new Calls(new Tools());

    private final Random random = new Random(20310309);

    @Test
    void theSchemaAndTheBinderAgree() throws Exception {
        Schema schema = SchemaRegistry.withDefaultDialect(
                        SpecificationVersion.DRAFT_2020_12,
                        registry -> registry.schemaRegistryConfig(SchemaRegistryConfig.builder()
                                .formatAssertionsEnabled(true)
                                .build()))
                .getSchema(calls.definition("ship").schema());
        int refused = 0;
        for (int i = 0; i < 1_500; i++) {
            JsonNode arguments = JSON.readTree(Calls.json(written(shipment())));
            assertThat(schema.validate(arguments)).as("%s", arguments).isEmpty();
            boolean mayBeCoerced = damage(arguments);
            boolean valid = schema.validate(arguments).isEmpty();
            Outcome outcome = calls.call("ship", arguments.toString());
            if (valid || !mayBeCoerced) {
                assertThat(outcome.isDone())
                        .as("%s: %s", arguments, outcome.message())
                        .isEqualTo(valid);
            }
            refused += outcome.isDone() ? 0 : 1;
        }
        assertThat(refused).isBetween(300, 1_300);
    }

    @Test
    void fingerprintsAreEqualExactlyWhenValuesAre() {
        Map<String, Shipment> seen = new HashMap<>();
        Set<Shipment> values = new HashSet<>();
        for (int i = 0; i < 100; i++) {
            Shipment one = shipment();
            for (Shipment value : neighbours(one, shipment())) {
                String fingerprint = calls.fingerprint("ship", written(value));
                assertThat(calls.fingerprint("ship", sloppy(tree(written(value)))))
                        .isEqualTo(fingerprint);
                assertThat(seen.computeIfAbsent(fingerprint, unused -> value)).isEqualTo(value);
                values.add(value);
            }
        }
        assertThat(seen).hasSameSizeAs(values);
    }

    @Test
    void noTextMakesACallThrow() {
        for (int i = 0; i < 2_000; i++) {
            String text = garbled(sloppy(tree(written(shipment()))));
            Outcome outcome = calls.call("ship", text);
            if (!outcome.isDone()) {
                assertThat(outcome.failureClass()).as("%s", text).contains(FailureClass.INVALID_INPUT);
                assertThat(outcome.message().orElseThrow()).as("%s", text).startsWith("The arguments are invalid:\n- ");
            }
        }
    }

    @Test
    void aReadAndASideEffectMakeTheSameOfAnyText() {
        try (Validators validators = new Validators(null)) {
            Binders binders = new Binders(InputLimits.defaults(), validators);
            ToolBinder read = binders.forTool(calls.definition("ship"));
            ToolBinder write = binders.forTool(
                    calls.declaredAs(ToolEffect.sideEffect()).definitions().get(0));
            for (int i = 0; i < 2_000; i++) {
                String clean = Calls.json(written(shipment()));
                JsonNode damaged = tree(clean);
                damage(damaged);
                String text = pick(List.of(clean, garbled(clean), damaged.toString()));
                assertThat(valuesOrProblems(read, text)).as("%s", text).isEqualTo(valuesOrProblems(write, text));
            }
        }
    }

    private static Object valuesOrProblems(ToolBinder binder, String text) {
        try {
            return Arrays.asList(binder.bind(text, new Invocation("c", null)).values());
        } catch (InvalidValue e) {
            return e.getMessage();
        }
    }

    private String garbled(String arguments) {
        List<String> scraps = List.of(
                "", "{", "}", "[", "]", "'", "\\", ",", ":", "0", "e9999", "-", "\0", "\ud83d", "\\u00", "null", "${1}",
                ".");
        StringBuilder text = new StringBuilder(arguments);
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(3), pick(scraps));
        }
        return Calls.json(text.toString());
    }

    private Shipment shipment() {
        Load load = random.nextBoolean()
                ? new Box(List.of(pick(List.of(1L, 9007199254740992L, 9007199254740993L))))
                : new Bag((short) (1 + random.nextInt(30)), pick(List.of(Optional.empty(), Optional.of(Grade.NEW))));
        return new Shipment(
                pick(List.of("a", "ab", "b")),
                load,
                random.nextBoolean() ? null : part(2),
                new BigDecimal(pick(List.of("12.5", "125", "0.1", "0.10000000000000000001"))),
                pick(List.of(0.1, 1.0, Double.parseDouble("2e23"))),
                random.nextBoolean(),
                pick(List.of(Set.of(), Set.of("a", "b"), Set.of("a,b"), Set.of(""))),
                pick(List.of(Map.of("a", 1), Map.of("a", 1, "b", 2), Map.of("a", 2, "b", 1))),
                pick(List.of(Optional.empty(), Optional.of(LocalDate.of(2031, 3, 9)))));
    }

    private Part part(int depth) {
        return new Part(
                pick(List.of("p", "q")), depth == 0 || random.nextBoolean() ? List.of() : List.of(part(depth - 1)));
    }

    /** A value, and those that differ from it in at most one component. */
    private static List<Shipment> neighbours(Shipment one, Shipment other) {
        return IntStream.rangeClosed(0, 9)
                .mapToObj(i -> new Shipment(
                        (i == 1 ? other : one).code(),
                        (i == 2 ? other : one).load(),
                        (i == 3 ? other : one).part(),
                        (i == 4 ? other : one).price(),
                        (i == 5 ? other : one).weight(),
                        (i == 6 ? other : one).fragile(),
                        (i == 7 ? other : one).tags(),
                        (i == 8 ? other : one).counts(),
                        (i == 9 ? other : one).day()))
                .toList();
    }

    private static String written(Shipment value) {
        ObjectNode shipment = JSON.createObjectNode()
                .put("code", value.code())
                .put("price", value.price().toPlainString())
                .put("weight", value.weight())
                .put("fragile", value.fragile())
                .putPOJO("tags", new TreeSet<>(value.tags()))
                .putPOJO("counts", new TreeMap<>(value.counts()));
        ObjectNode load =
                shipment.putObject("load").put("type", value.load().getClass().getSimpleName());
        if (value.load() instanceof Bag bag) {
            load.put("kg", bag.kg());
            bag.grade().ifPresent(grade -> load.put("grade", grade.name()));
        } else {
            load.putPOJO("ids", ((Box) value.load()).ids());
        }
        Optional.ofNullable(value.part()).ifPresent(part -> shipment.putPOJO("part", part));
        value.day().ifPresent(day -> shipment.put("day", day.toString()));
        return "{'shipment':" + shipment + "}";
    }

    /** The same value as a careless model might write it. */
    private String sloppy(JsonNode value) {
        if (value.isObject()) {
            List<String> properties = new ArrayList<>();
            value.properties()
                    .forEach(entry -> properties.add("'" + entry.getKey() + "': " + sloppy(entry.getValue())));
            Collections.shuffle(properties, random);
            String object = Calls.json("{" + String.join(", ", properties) + "}");
            return random.nextInt(4) == 0 ? JSON.valueToTree(object).toString() : object;
        }
        if (value.isArray()) {
            boolean bare = value.size() == 1 && !"".equals(value.get(0).textValue()) && random.nextBoolean();
            return bare
                    ? sloppy(value.get(0))
                    : value.valueStream().map(this::sloppy).collect(Collectors.joining(",", "[", "]"));
        }
        if (value.isTextual()) {
            return value.textValue().matches("\\d+\\.\\d+") ? value.textValue() + "00" : value.toString();
        }
        return pick(List.of(
                value.toString(), "'" + value + "'", value.isIntegralNumber() ? value + ".0" : value.toString()));
    }

    /** Changes one thing, and says whether the binder is free to be more lenient about it than the schema. */
    private boolean damage(JsonNode arguments) {
        JsonNode parent = arguments.get("shipment");
        while (true) {
            int position = random.nextInt(parent.size());
            String name = parent.isObject()
                    ? parent.propertyStream().toList().get(position).getKey()
                    : "";
            JsonNode old = parent.isObject() ? parent.get(name) : parent.get(position);
            if (!old.isEmpty() && random.nextInt(3) > 0) {
                parent = old;
                continue;
            }
            JsonNode odd = tree(pick(ODD_VALUES));
            if (parent instanceof ArrayNode list) {
                list.set(position, odd);
            } else if (random.nextInt(4) == 0) {
                ((ObjectNode) parent).remove(name);
                return false;
            } else {
                ((ObjectNode) parent).set(random.nextInt(8) == 0 ? "extra" : name, odd);
            }
            return odd.getNodeType() != old.getNodeType()
                    || name.equals("tags")
                    || (name.equals("day") && odd.asText().isBlank());
        }
    }

    private static JsonNode tree(String text) {
        try {
            return JSON.readTree(Calls.json(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
