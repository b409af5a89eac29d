package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.arguments.JacksonAnnotationsTest.Speed;
import dev.belay.spi.TypedCalls;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The types that a tool may take. */
class TypesTest {
    sealed interface Load {}

    record Box(List<List<Long>> ids) implements Load {}

    record Bag(int kg) implements Load {}

    record Empty() implements Load {}

    record Part(String sku, List<Part> parts) {}

    record Pair<A, B>(A first, B second) {}

    public static class Contact {
        private String name;
        private Optional<String> phone;

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }

        public Optional<String> getPhone() {
            return phone;
        }

        public void setPhone(Optional<String> phone) {
            this.phone = phone;
        }

        @Override
        public String toString() {
            return name + " " + phone;
        }
    }

    static class Tools {
        final List<Object> seen = new ArrayList<>();

        @Tool
        @SideEffect
        void book(LocalDate day, Duration stay) {
            seen.addAll(List.of(day, stay));
        }

        @Tool
        @ReadOnly
        int count(Load load) {
            seen.add(load);
            return 1;
        }

        @Tool
        @ReadOnly
        int size(Part root) {
            return 1 + root.parts().stream().mapToInt(this::size).sum();
        }

        @Tool
        @ReadOnly
        void pair(Pair<List<LocalDate>, Map<String, Pair<Long, Speed>>> pair) {
            seen.add(pair);
        }

        @Tool
        @ReadOnly
        void gaps(List<@Nullable String> names) {
            seen.addAll(names);
        }

        @Tool
        @ReadOnly
        String greet(Contact contact) {
            return contact.toString();
        }

        @Tool
        @ReadOnly
        String arrays(
                int[] numbers, byte[] data, String[][] rows, @P(value = "How many", defaultValue = "20") int limit) {
            return Arrays.deepToString(new Object[] {numbers, data, rows, limit});
        }

        @Tool
        @ReadOnly
        void fetch(URI link, Optional<List<String>> tags) {}

        @Tool
        @SideEffect
        void price(Map<LocalDate, Map<Currency, BigDecimal>> prices) {
            seen.add(prices);
        }
    }

    private static final Tools tools = new Tools();

    @AutoClose
    private static final Calls calls = new Calls(tools);

    @BeforeEach
    void forget() {
        tools.seen.clear();
    }

    @Test
    void datesAndDurationsAreStrings() {
        assertThat(calls.definition("book").schema())
                .contains(Calls.json("'day':{'type':'string'"), Calls.json("'stay':{'type':'string'"));
        calls.output("book", "{'day':'2031-03-09','stay':'PT90M'}");
        calls.refusal("book", "{'day':'2031-02-30','stay':'PT90M'}");
        assertThat(tools.seen).containsExactly(LocalDate.of(2031, 3, 9), Duration.ofMinutes(90));
    }

    @Test
    void aSealedTypeIsChosenByItsSimpleName() {
        calls.output("count", "{'load':{'type':'Box','ids':[[1,2],[3]]}}");
        calls.output("count", "{'load':{'kg':2,'type':'bag'}}");
        calls.output("count", "{'load':{'type':'Empty'}}");
        assertThat(tools.seen).containsExactly(new Box(List.of(List.of(1L, 2L), List.of(3L))), new Bag(2), new Empty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"'type':'Jar',", "'type':'dev.belay.arguments.TypesTest$Bag',", "'type':null,", ""})
    void noOtherNameChoosesAClass(String type) {
        assertThat(calls.problems("count", "{'load':{" + type + "'kg':1}}"))
                .containsExactly("load.type: must be one of \"Bag\", \"Box\", \"Empty\"");
    }

    @Test
    void aRecursiveTypeIsCheckedAtEveryDepth() {
        assertThat(calls.output("size", "{'root':{'sku':'a','parts':[{'sku':'b','parts':[]}]}}"))
                .isEqualTo("2");
        assertThat(calls.refusal("size", "{'root':{'sku':'a','parts':[{'sku':'b','parts':[{'parts':[]}]}]}}"))
                .contains("root.parts[0].parts[0].sku: is required");
    }

    @Test
    void nestedGenericsKeepTheirTypes() {
        calls.output("pair", "{'pair':{'first':['2031-03-09'],'second':{'k':{'first':1,'second':'slow'}}}}");
        assertThat(tools.seen)
                .containsExactly(
                        new Pair<>(List.of(LocalDate.of(2031, 3, 9)), Map.of("k", new Pair<>(1L, Speed.SLOW))));
    }

    @Test
    void aNullableElementMayBeNull() {
        calls.output("gaps", "{'names':['a',null]}");
        assertThat(tools.seen).containsExactly("a", null);
    }

    @Test
    void aBeansAbsentOptionalIsEmpty() {
        assertThat(calls.output("greet", "{'contact':{'name':'A'}}")).isEqualTo("\"A Optional.empty\"");
        assertThat(calls.refusal("greet", "{'contact':{}}")).contains("contact.name: is required");
    }

    @Test
    void arraysBytesAndDefaultsAreBound() {
        assertThat(calls.output("arrays", "{'numbers':'7','data':'AQI=','rows':[['a'],[]]}"))
                .isEqualTo("\"[[7], [1, 2], [[a], []], 20]\"");
    }

    @Test
    void aTypedCallIsCheckedLikeAnyOther() {
        List<Part> cycle = new ArrayList<>();
        cycle.add(new Part("a", cycle));
        try (Task task = calls.task()) {
            TypedCalls typed = TypedCalls.of(task);
            assertThat(typed.callTyped("size", new Object[] {new Part(null, List.of())})
                            .outcome()
                            .message()
                            .orElseThrow())
                    .contains("root.sku: is required");
            assertThat(typed.callTyped("size", new Object[] {cycle.get(0)})
                            .outcome()
                            .message()
                            .orElseThrow())
                    .contains("root: cannot be written as JSON");
        }
    }

    @Test
    void aMapsKeysAreReadLikeValues() {
        assertThat(calls.definition("price").schema())
                .contains("Each key is an ISO 8601 date.", "Each key is an ISO 4217 currency code");
        assertThat(calls.sameCall(
                        "price", "{'prices':{' 2031-03-09':{'eur':5}}}", "{'prices':{'2031-03-09':{'EUR':'5.0'}}}"))
                .isTrue();
        assertThat(tools.seen)
                .containsExactly(
                        Map.of(LocalDate.of(2031, 3, 9), Map.of(Currency.getInstance("EUR"), new BigDecimal("5"))));
        assertThat(calls.problems("price", "{'prices':{'03/04/2027':{},'2031-03-09':{'eur':1,'EUR':2}}}"))
                .hasSize(2);
    }

    @Test
    void textThatMayMeanNoValueIsNotTakenForOne() {
        assertThat(calls.problems("fetch", "{'link':' ','tags':'null'}"))
                .singleElement()
                .asString()
                .startsWith("link:");
    }
}
