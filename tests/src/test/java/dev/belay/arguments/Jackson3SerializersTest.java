package dev.belay.arguments;

import static dev.belay.arguments.Calls.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.arguments.Jackson3Test.Anything;
import dev.belay.arguments.Jackson3Test.LastFourOn3;
import dev.belay.arguments.Jackson3Test.Mask;
import dev.belay.spi.TypedCalls;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonPOJOBuilder;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.ext.javatime.deser.LocalDateDeserializer;
import tools.jackson.databind.ext.javatime.ser.LocalDateSerializer;
import tools.jackson.databind.json.JsonMapper;

/** Serializers, deserializers, converters and builders that were written for Jackson 3. */
class Jackson3SerializersTest {
    private static final String NUMBER = "4242424242421234";

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonSerialize(using = Tail.class)
    @interface ShowsLast {
        int value();
    }

    static class Tail extends ValueSerializer<String> {
        private int digits = Integer.MAX_VALUE;

        @Override
        public ValueSerializer<?> createContextual(SerializationContext context, BeanProperty property) {
            Tail configured = new Tail();
            configured.digits = property.getAnnotation(ShowsLast.class).value();
            return configured;
        }

        @Override
        public void serialize(String value, JsonGenerator out, SerializationContext context) {
            out.writeString(value.substring(Math.max(0, value.length() - digits)));
        }
    }

    static class ByPlace extends ValueSerializer<String> {
        @Override
        public void serialize(String value, JsonGenerator out, SerializationContext context) {
            out.writeString(out.currentValue().getClass().getSimpleName() + "."
                    + out.streamWriteContext().currentName());
            out.writeNumberProperty("length", value.length());
        }
    }

    static class Enveloping extends ValueSerializer<Object> {
        @Override
        public void serialize(Object value, JsonGenerator out, SerializationContext context) {
            out.writeStartObject().writePOJOProperty("content", value).writeEndObject();
        }
    }

    record Card(@JsonSerialize(using = Mask.class) String number) {}

    record Configured(
            @ShowsLast(2) String number, @ShowsLast(4) String spare) {}

    record Placed(@JsonSerialize(using = ByPlace.class) String number) {}

    record Converted(
            @JsonSerialize(converter = LastFourOn3.class) String number) {}

    @SuppressWarnings("ArrayRecordComponent") // An array is one of the shapes under test.
    record Contents(
            @JsonSerialize(contentUsing = Mask.class) List<String> list,

            @JsonSerialize(contentConverter = LastFourOn3.class)
            Map<String, String> map,

            @JsonSerialize(contentUsing = Mask.class) String[] array,
            @JsonSerialize(contentUsing = Mask.class) Optional<String> optional) {}

    @JsonSerialize(using = Mask.class)
    record Whole(String number) {}

    interface Numbered {
        @JsonSerialize(using = Mask.class)
        String number();
    }

    record Inherited(@Override String number) implements Numbered {}

    static class Hidden {
        public String name = "Ada";

        @SuppressWarnings("UnusedVariable") // Jackson reads it.
        @JsonSerialize(using = Mask.class)
        private final String number = NUMBER;
    }

    record Value(
            @JsonValue @JsonSerialize(using = Mask.class) String number) {}

    record Unwrapped(@JsonUnwrapped Card card) {}

    record Extras(
            @JsonAnyGetter @JsonSerialize(contentUsing = Mask.class)
            Map<String, Object> extras) {}

    record Envelope(@JsonSerialize(using = Enveloping.class) Object body) {}

    record Dated(
            @JsonFormat(pattern = "dd.MM.yyyy")
            @JsonSerialize(using = LocalDateSerializer.class)
            @JsonDeserialize(using = LocalDateDeserializer.class)
            LocalDate day) {}

    static Stream<Object> results() {
        return Stream.of(
                new Card(NUMBER),
                new Card(null),
                new Configured(NUMBER, NUMBER),
                new Placed(NUMBER),
                new Converted(NUMBER),
                new Contents(List.of(NUMBER), Map.of("a", NUMBER), new String[] {NUMBER}, Optional.of(NUMBER)),
                new Whole(NUMBER),
                List.of(Map.of("a", Optional.of(new Whole(NUMBER)))),
                new Inherited(NUMBER),
                new Hidden(),
                new Value(NUMBER),
                new Unwrapped(new Card(NUMBER)),
                new Extras(Map.of("a", NUMBER)),
                new Envelope(List.of(new Card(NUMBER), new BigDecimal("12345678901234567.80"))),
                new Dated(LocalDate.of(2026, 3, 1)));
    }

    @ParameterizedTest
    @MethodSource("results")
    void aResultIsWhatJackson3WouldWrite(Object result) throws IOException {
        try (Calls calls = new Calls(new Anything(result))) {
            assertThat(calls.output("get", ""))
                    .isEqualTo(JsonMapper.shared().writeValueAsString(result))
                    .doesNotContain(NUMBER);
        }
    }

    static class Ignoring {
        public String name = "Ada";

        @JsonIgnore
        @JsonSerialize(using = Mask.class)
        @JsonDeserialize(using = UpperCase.class)
        private final String number = NUMBER;

        public String getNumber() {
            return number;
        }
    }

    @Test
    void anIgnoredPropertyStaysIgnored() throws IOException {
        try (Calls calls = new Calls(new Anything(new Ignoring()))) {
            assertThat(calls.output("get", "")).isEqualTo(json("{'name':'Ada'}"));
        }
    }

    record Pin(@Sensitive String digits) {}

    @Test
    void whatASerializerPassesOnIsStillMasked() throws IOException {
        Envelope result = new Envelope(List.of(new Pin(NUMBER), new IllegalStateException(NUMBER)));
        try (Calls calls = new Calls(new Anything(result))) {
            assertThat(calls.output("get", "")).isEqualTo(json("{'body':{'content':[{'digits':'***'},'***']}}"));
        }
    }

    @Test
    void whatASerializerPassesOnIsStillChecked() throws IOException {
        try (Calls calls = new Calls(new Anything(new Envelope(new Jackson3Test.Card(NUMBER))))) {
            Outcome outcome = calls.call("get", "");

            assertThat(outcome.failureClass()).contains(FailureClass.INVALID_OUTPUT);
            assertThat(outcome.output()).isEmpty();
        }
    }

    @JsonSerialize(using = MoneyWriter.class)
    @JsonDeserialize(using = MoneyReader.class)
    record Money(BigDecimal amount, String currency) {}

    static class MoneyWriter extends ValueSerializer<Money> {
        @Override
        public void serialize(Money money, JsonGenerator out, SerializationContext context) {
            out.writeStartArray()
                    .writeNumber(money.amount())
                    .writeString(money.currency())
                    .writeEndArray();
        }
    }

    static class MoneyReader extends ValueDeserializer<Money> {
        @Override
        public Money deserialize(JsonParser in, DeserializationContext context) {
            JsonNode pair = context.readTree(in);
            return new Money(pair.get(0).decimalValue(), pair.get(1).asString());
        }
    }

    static class UpperCase extends ValueDeserializer<String> {
        @Override
        public String deserialize(JsonParser in, DeserializationContext context) {
            return in.getString().toUpperCase(Locale.ROOT);
        }
    }

    record Payment(
            BigDecimal amount,
            @JsonDeserialize(using = UpperCase.class) String currency,
            @JsonSerialize(using = Mask.class) String account) {}

    record Receipt(
            Money paid,
            Dated on,
            @JsonDeserialize(contentUsing = UpperCase.class) List<String> tags) {}

    record Shortened(
            @JsonDeserialize(converter = LastFourOn3.class) String number) {}

    /** As Lombok writes it for {@code @Jacksonized}. */
    @JsonDeserialize(builder = Parcel.Builder.class)
    static final class Parcel {
        private final int kg;

        Parcel(int weight) {
            kg = weight;
        }

        public int getKg() {
            return kg;
        }

        @JsonPOJOBuilder(withPrefix = "")
        static class Builder {
            private int weight;

            public Builder kg(int kg) {
                weight = kg;
                return this;
            }

            public Parcel build() {
                return new Parcel(weight);
            }
        }
    }

    static class Shop {
        static final Dated DAY = new Dated(LocalDate.of(2026, 3, 1));

        @Tool
        @SideEffect
        Receipt pay(Payment payment) {
            return new Receipt(new Money(payment.amount(), payment.currency()), DAY, List.of("web"));
        }

        @Tool
        @ReadOnly
        String describe(Shortened card, Parcel parcel) {
            return card.number() + " " + parcel.getKg();
        }
    }

    @Test
    void argumentsAreReadAndAResultIsReadBackWithExactDecimals() throws IOException {
        BigDecimal amount = new BigDecimal("12345678901234567.89");
        try (Calls calls = new Calls(new Shop());
                Task task = calls.task()) {
            Outcome first =
                    task.call("pay", json("{'payment':{'amount':" + amount + ",'currency':'eur','account':'A'}}"));

            assertThat(first.output())
                    .contains(json("{'paid':[" + amount + ",'EUR'],'on':{'day':'01.03.2026'},'tags':['web']}"));
            // The same call, so its value is read from the ledger.
            assertThat(TypedCalls.of(task)
                            .callTyped("pay", new Object[] {new Payment(amount, "EUR", "A")})
                            .value())
                    .contains(new Receipt(new Money(amount, "EUR"), Shop.DAY, List.of("WEB")));
            assertThat(calls.output("describe", "{'card':{'number':'" + NUMBER + "'},'parcel':{'kg':3}}"))
                    .isEqualTo("\"1234 3\"");
        }
    }

    @Test
    void argumentsThatAMaskWouldWriteAlikeAreDifferentCalls() throws IOException {
        String payment = "{'payment':{'amount':5,'currency':'EUR','account':'A'}}";
        try (Calls calls = new Calls(new Shop())) {
            assertThat(calls.sameCall("pay", payment, payment.replace("'A'", "'B'")))
                    .isFalse();
            assertThat(calls.sameCall("pay", payment, payment)).isTrue();
        }
    }
}
