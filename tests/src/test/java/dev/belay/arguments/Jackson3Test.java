package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.belay.Belay;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.spi.TypedCalls;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolMemoryId;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.EnumNaming;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.ser.std.ToStringSerializer;
import tools.jackson.databind.util.RawValue;

/**
 * Belay writes and binds with Jackson 2, and an application on Spring Boot 4 annotates for Jackson 3.
 * The masks here set {@code nullsUsing}, which Belay does not follow. {@link Jackson3SerializersTest} has those that it does.
 */
class Jackson3Test {
    private static final String NUMBER = "4242424242424242";

    public static class Mask extends ValueSerializer<Object> {
        @Override
        public void serialize(Object value, JsonGenerator out, SerializationContext context) {
            out.writeString("masked");
        }
    }

    public static class LastFour extends StdConverter<String, String> {
        @Override
        public String convert(String number) {
            return number.substring(12);
        }
    }

    public static class LastFourOn3 extends tools.jackson.databind.util.StdConverter<String, String> {
        @Override
        public String convert(String number) {
            return number.substring(12);
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonSerialize(using = Mask.class, nullsUsing = Mask.class)
    @interface Masked {}

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @Masked
    @interface CardNumber {}

    record Card(
            @JsonSerialize(using = Mask.class, nullsUsing = Mask.class)
            String number) {}

    record Bundled(@CardNumber String number) {}

    @JsonSerialize(using = Mask.class, nullsUsing = Mask.class)
    record Whole(String number) {}

    interface Numbered {
        @JsonSerialize(using = Mask.class, nullsUsing = Mask.class)
        String number();
    }

    record Inherited(@Override String number) implements Numbered {}

    static class Base {
        public String getNumber() {
            return NUMBER;
        }
    }

    static class Derived extends Base {
        @Override
        @JsonSerialize(using = Mask.class, nullsUsing = Mask.class)
        public String getNumber() {
            return NUMBER;
        }
    }

    @JsonSerialize(contentUsing = Mask.class)
    static class Numbers extends ArrayList<String> {
        private static final long serialVersionUID = 1L;

        Numbers() {
            super(List.of(NUMBER));
        }
    }

    @JsonSerialize(keyUsing = Mask.class)
    record Key(String number) {}

    static class Custom extends JacksonSerializable.Base {
        public String number = NUMBER;

        @Override
        public void serialize(JsonGenerator out, SerializationContext context) {
            out.writeString("masked");
        }

        @Override
        public void serializeWithType(JsonGenerator out, SerializationContext context, TypeSerializer types) {
            serialize(out, context);
        }
    }

    public static class OwnEnumNames implements tools.jackson.databind.EnumNamingStrategy {
        @Override
        public String convertEnumToExternalName(MapperConfig<?> config, AnnotatedClass type, String name) {
            return "own";
        }
    }

    public static class OwnNames extends PropertyNamingStrategies.SnakeCaseStrategy {
        private static final long serialVersionUID = 1L;
    }

    @EnumNaming(OwnEnumNames.class)
    enum Speed {
        NEXT_DAY
    }

    @JsonNaming(OwnNames.class)
    record Snake(String firstName) {}

    record Trimmed(
            @JsonDeserialize(converter = LastFourOn3.class, as = String.class)
            String number) {}

    record Box<T>(T content) {}

    record Listed(List<String> numbers) {}

    record Wrapped(@JsonValue Card card) {}

    record Unwrapped(@JsonUnwrapped Object content) {}

    record Extras(@JsonAnyGetter Map<String, Object> extras) {}

    record MaskedExtras(
            @Sensitive @JsonAnyGetter @JsonSerialize(contentUsing = Mask.class)
            Map<String, Object> extras) {}

    sealed interface Method {}

    record ByCard(Card card) implements Method {}

    record UnlikeTwin(
            @JsonSerialize(using = Mask.class) @com.fasterxml.jackson.databind.annotation.JsonSerialize
            String number) {}

    interface ShownOn2 {
        @com.fasterxml.jackson.databind.annotation.JsonSerialize(
                using = com.fasterxml.jackson.databind.ser.std.ToStringSerializer.class)
        String number();
    }

    record Overruled(
            @Override @JsonSerialize(using = Mask.class) String number) implements ShownOn2 {}

    static class NeedsABean extends Mask {
        NeedsABean(Object unused) {}
    }

    record Injected(@JsonSerialize(using = NeedsABean.class) String number) {}

    abstract static class Returning<T> {
        @Tool
        @ReadOnly
        T get() {
            throw new AssertionError();
        }
    }

    abstract static class Taking<T> {
        @Tool
        @ReadOnly
        void take(T value) {}
    }

    static class ReturnsCard extends Returning<Card> {}

    static class ReturnsDeep extends Returning<Map<String, List<Box<Optional<Bundled[]>>>>> {}

    static class ReturnsWhole extends Returning<Iterable<Whole>> {}

    static class ReturnsInherited extends Returning<Inherited> {}

    static class ReturnsKeys extends Returning<Map<Key, String>> {}

    static class ReturnsSealed extends Returning<Method> {}

    static class ReturnsWrapped extends Returning<Wrapped> {}

    static class ReturnsCustom extends Returning<Custom> {}

    static class ReturnsUnlikeTwin extends Returning<UnlikeTwin> {}

    static class ReturnsSnake extends Returning<List<Box<Snake>>> {}

    static class TakesTrimmed extends Taking<Optional<Trimmed>> {}

    static class TakesSpeeds extends Taking<Map<Speed, String>> {}

    static class TakesSealed extends Taking<Method> {}

    static class ReturnsOverruled extends Returning<Overruled> {}

    static class ReturnsInjected extends Returning<Injected> {}

    static class ReturnsLater {
        @Tool
        @ReadOnly
        CompletableFuture<Card> get() {
            throw new AssertionError();
        }
    }

    static class OnTheMethod {
        @Tool
        @ReadOnly
        @Masked
        String get() {
            return NUMBER;
        }
    }

    static class OnTheParameter {
        @Tool
        @ReadOnly
        void take(@JsonDeserialize(converter = LastFourOn3.class) String number) {}
    }

    static class StoresMemoryId {
        @Tool
        @SideEffect
        void take(@ToolMemoryId Snake id) {}
    }

    static Stream<Arguments> declared() {
        String twin = "com.fasterxml.jackson.databind.annotation.";
        return Stream.of(
                Arguments.of(new ReturnsCard(), "Card.number", twin + "JsonSerialize"),
                Arguments.of(new ReturnsLater(), "Card.number", "@Sensitive"),
                Arguments.of(new ReturnsDeep(), "Bundled.number", twin + "JsonSerialize"),
                Arguments.of(new ReturnsWhole(), "Whole", twin + "JsonSerialize"),
                Arguments.of(new ReturnsInherited(), "Numbered.number", twin + "JsonSerialize"),
                Arguments.of(new ReturnsKeys(), "Key", twin + "JsonSerialize"),
                Arguments.of(new ReturnsSealed(), "Card.number", twin + "JsonSerialize"),
                Arguments.of(new ReturnsWrapped(), "Card.number", twin + "JsonSerialize"),
                Arguments.of(new ReturnsCustom(), "Custom", "a record"),
                Arguments.of(new ReturnsUnlikeTwin(), "UnlikeTwin.number", "using"),
                Arguments.of(new ReturnsSnake(), "Snake", twin + "JsonNaming"),
                Arguments.of(new TakesTrimmed(), "Trimmed.number", twin + "JsonDeserialize"),
                Arguments.of(new TakesSpeeds(), "Speed", twin + "EnumNaming"),
                Arguments.of(new TakesSealed(), "Card.number", twin + "JsonSerialize"),
                Arguments.of(new ReturnsOverruled(), "Overruled.number", twin + "JsonSerialize"),
                Arguments.of(new ReturnsInjected(), "Injected.number", twin + "JsonSerialize"),
                Arguments.of(new StoresMemoryId(), "Snake", twin + "JsonNaming"),
                Arguments.of(new OnTheMethod(), "OnTheMethod.get", "@Sensitive"),
                Arguments.of(new OnTheParameter(), "OnTheParameter.take", "in the tool"));
    }

    @ParameterizedTest
    @MethodSource("declared")
    void whatADeclaredTypeShowsIsRefusedAtStartUp(Object tools, String place, String fix, @TempDir Path directory) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder()
                        .ledger(directory.resolve("ledger.db"))
                        .tools(tools)
                        .build()
                        .close())
                .withMessageContainingAll("Jackson 3", place, fix);
    }

    static class Anything {
        private final Object result;

        Anything(Object result) {
            this.result = result;
        }

        @Tool
        @ReadOnly
        Object get() {
            return result;
        }
    }

    static Stream<Object> hidden() {
        Card card = new Card(NUMBER);
        return Stream.of(
                card,
                new Bundled(NUMBER),
                new Whole(NUMBER),
                new Inherited(NUMBER),
                new Custom(),
                new Numbers(),
                new Listed(new Numbers()),
                new Box<>(new Card[] {card}),
                List.of(Map.of("a", Optional.of(card))),
                Map.of(new Key(NUMBER), 1),
                Map.entry("a", card),
                new Wrapped(card),
                new Unwrapped(card),
                new Extras(Map.of("a", card)),
                EnumSet.of(Speed.NEXT_DAY),
                new EnumMap<>(Map.of(Speed.NEXT_DAY, 1)),
                new RawValue(NUMBER),
                JsonNodeFactory.instance.objectNode().putPOJO("a", card));
    }

    @ParameterizedTest
    @MethodSource("hidden")
    void whatOnlyAValueShowsIsAnInvalidResult(Object result) throws IOException {
        try (Calls calls = new Calls(new Anything(result))) {
            assertInvalid(calls.call("get", ""));
        }
    }

    static class Subtypes {
        @Tool
        @ReadOnly
        List<Base> cards() {
            return List.of(new Base(), new Derived());
        }

        @Tool
        @ReadOnly
        List<String> numbers() {
            return new Numbers();
        }

        @Tool
        @ReadOnly
        Optional<List<List<String>>> nested() {
            return Optional.of(List.of(new Numbers()));
        }

        @Tool
        @SideEffect
        Base issue() {
            return new Derived();
        }
    }

    @Test
    void aSubtypeOfTheDeclaredTypeIsAnInvalidResult() throws IOException {
        try (Calls calls = new Calls(new Subtypes())) {
            assertInvalid(calls.call("cards", ""));
            assertInvalid(calls.call("numbers", ""));
            assertInvalid(calls.call("nested", ""));
            Outcome issued = calls.call("issue", "");
            assertInvalid(issued);
            assertThat(issued.status()).isEqualTo(Outcome.Status.SUCCEEDED);
        }
    }

    private static void assertInvalid(Outcome outcome) {
        assertThat(outcome.output()).isEmpty();
        assertThat(outcome.failureClass()).contains(FailureClass.INVALID_OUTPUT);
        assertThat(outcome.toString()).doesNotContain(NUMBER);
    }

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    @com.fasterxml.jackson.databind.annotation.JsonNaming(
            com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy.class)
    record ForBoth(
            @JsonSerialize(converter = LastFourOn3.class)
            @com.fasterxml.jackson.databind.annotation.JsonSerialize(converter = LastFour.class)
            String cardNumber) {}

    record Covered(
            @Sensitive @Masked String number,
            @Sensitive Card card,
            @JsonIgnore @Masked String ignored,
            @JsonIgnore Card spare) {}

    record Growing<T>(List<Growing<List<T>>> more, List<Growing<Optional<T>>> other) {}

    static class Mended {
        @Tool
        @ReadOnly
        ForBoth echo(ForBoth card) {
            return card;
        }

        @Tool
        @SideEffect
        Covered covered() {
            return new Covered(NUMBER, new Card(NUMBER), NUMBER, new Card(NUMBER));
        }

        @Tool
        @ReadOnly
        @Sensitive
        Card secret() {
            return new Card(NUMBER);
        }

        @Tool
        @ReadOnly
        MaskedExtras extras() {
            return new MaskedExtras(Map.of("a", NUMBER));
        }

        @Tool
        @ReadOnly
        Growing<String> growing() {
            return new Growing<>(List.of(), List.of());
        }
    }

    @Test
    void theFixesThatTheRefusalNamesWork() throws IOException {
        try (Calls calls = new Calls(new Mended());
                Task task = calls.task()) {
            assertThat(calls.output("echo", "{'card':{'card_number':'" + NUMBER + "'}}"))
                    .isEqualTo("{\"card_number\":\"4242\"}");
            assertThat(calls.output("extras", "")).isEqualTo("{\"extras\":\"***\"}");
            assertThat(calls.output("secret", "")).isEqualTo("\"***\"");
            assertThat(task.call("covered", "").output()).contains("{\"number\":\"***\",\"card\":\"***\"}");
            assertThat(TypedCalls.of(task).callTyped("covered", new Object[0]).value())
                    .contains(new Covered("***", null, null, null));
        }
    }

    @EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
    enum Service {
        NEXT_DAY
    }

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Parcel(
            @JsonSerialize(using = ToStringSerializer.class) long trackingId,
            Service serviceLevel,
            Map<Service, Integer> centsByService,
            @Sensitive String doorCode) {}

    static class Parcels {
        @Tool
        @SideEffect
        Parcel send(Parcel parcel) {
            return parcel;
        }
    }

    @Test
    void jacksonsOwnStrategiesAreHonouredInArgumentsAndResults() throws IOException {
        Parcel parcel = new Parcel(7, Service.NEXT_DAY, Map.of(Service.NEXT_DAY, 5), "***");
        try (Calls calls = new Calls(new Parcels());
                Task task = calls.task()) {
            String sent =
                    "{'tracking_id':8,'service_level':'next-day','cents_by_service':{'next-day':5},'door_code':'12'}";

            assertThat(calls.output("send", "{'parcel':" + sent + "}"))
                    .isEqualTo(sent.replace("8", "'8'").replace("12", "***").replace('\'', '"'));
            assertThat(new BelayJackson3Test_Parcels(task).send(parcel).value()).contains(parcel);
        }
        assertThat(BelayJackson3Test_Parcels.definitions(new Parcels()).get(0).schema())
                .contains("tracking_id", "next-day")
                .doesNotContain("NEXT_DAY");
    }

    record Pin(@Sensitive String digits) {}

    record Reply(ObjectNode body, @Sensitive ObjectNode secret) {}

    static class Trees {
        static ObjectNode tree() {
            ObjectNode tree = JsonNodeFactory.instance.objectNode();
            tree.put("amount", new BigDecimal("12345678901234567.80"))
                    .putArray("tags")
                    .add("a\"b")
                    .add(7)
                    .add(true)
                    .addNull();
            return tree;
        }

        @Tool
        @ReadOnly
        JsonNode find() {
            return tree();
        }

        @Tool
        @ReadOnly
        Object mixed() {
            return List.of(
                    JsonNodeFactory.instance.objectNode().putPOJO("pin", new Pin("1234")),
                    JsonNodeFactory.instance.missingNode());
        }

        @Tool
        @SideEffect
        Reply send() {
            return new Reply(tree(), tree());
        }
    }

    @Test
    void aTreeIsWrittenAsItsJsonAndReadBack() throws IOException {
        String json = "{\"amount\":12345678901234567.80,\"tags\":[\"a\\\"b\",7,true,null]}";
        try (Calls calls = new Calls(new Trees());
                Task task = calls.task()) {
            assertThat(calls.output("find", "")).isEqualTo(json);
            assertThat(calls.output("mixed", "")).isEqualTo("[{\"pin\":{\"digits\":\"***\"}},null]");
            assertThat(task.call("send", "").output()).contains("{\"body\":" + json + ",\"secret\":\"***\"}");
            assertThat(TypedCalls.of(task).callTyped("send", new Object[0]).value())
                    .contains(new Reply(Trees.tree(), null));
        }
    }
}
