package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.annotations.ReadOnly;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kotlin.Metadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kotlin's compiler is slow to start, so Java classes stand in for its output. Each has the signatures and the metadata
 * that Kotlin 2.4.21 gives the source in its comment; kapt's stub of that source shows them.
 */
class TypeConstraintsTest {
    private static final String FLAG = "-Xemit-jvm-type-annotations";

    private static final String SUMS =
            "\u0000&\n\u0002\u0018\u0002\n\u0002\u0010\u0000\n\u0002\b\u0003\n\u0002\u0010\b\n\u0000\n\u0002"
                    + "\u0010 \n\u0002\u0018\u0002\n\u0000\n\u0002\u0018\u0002\n\u0002\u0018\u0002\n\u0000\u0018\u00002"
                    + "\u00020\u0001B\u0007\u00a2\u0006\u0004\b\u0002\u0010\u0003J1\u0010\u0004\u001a\u00020\u00052"
                    + "\u0011\u0010\u0006\u001a\r\u0012\t\u0012\u00070\u0005\u00a2\u0006\u0002\b\b0\u00072\f\b\u0001"
                    + "\u0010\t\u001a\u00020\u0005:\u0002\b\bH\u0007b\u0002\b\nb\u0002\b\u000b\u00a8\u0006\f";
    private static final String HELPED =
            "\u0000(\n\u0002\u0018\u0002\n\u0002\u0010\u0000\n\u0002\b\u0003\n\u0002\u0010\b\n\u0000\n\u0002"
                    + "\u0018\u0002\n\u0002\u0018\u0002\n\u0002\u0018\u0002\n\u0000\n\u0002\u0010 \n\u0002\b\u0002"
                    + "\u0018\u00002\u00020\u0001B\u0007\u00a2\u0006\u0004\b\u0002\u0010\u0003J\u001e\u0010\u0004\u001a"
                    + "\u00020\u00052\f\b\u0001\u0010\u0006\u001a\u00020\u0005:\u0002\b\u0007H\u0007b\u0002\b\bb\u0002"
                    + "\b\tJ!\u0010\u0004\u001a\u00020\u00052\u0011\u0010\n\u001a\r\u0012\t\u0012\u00070\u0005\u00a2"
                    + "\u0006\u0002\b\u00070\u000b2\u0006\u0010\f\u001a\u00020\u0005\u00a8\u0006\r";
    private static final String BASKET =
            "\u0000 \n\u0002\u0018\u0002\n\u0002\u0010\u0000\n\u0002\b\u0003\n\u0002\u0010$\n\u0002\u0010"
                    + "\u000e\n\u0002\u0010 \n\u0002\u0018\u0002\n\u0002\b\u0005\u0018\u00002\u00020\u0001B\u0007\u00a2"
                    + "\u0006\u0004\b\u0002\u0010\u0003R1\u0010\u0004\u001a\u0019\u0012\u0004\u0012\u00020\u0006\u0012"
                    + "\u000f\u0012\r\u0012\t\u0012\u00070\u0006\u00a2\u0006\u0002\b\b0\u00070\u0005X\u0086\u000e\u00a2"
                    + "\u0006\u000e\n\u0000\u001a\u0004\b\t\u0010\n\"\u0004\b\u000b\u0010\f\u00a8\u0006\r";
    private static final String FINDS =
            "\u0000\"\n\u0002\u0018\u0002\n\u0002\u0010\u0000\n\u0002\b\u0003\n\u0002\u0010 \n\u0002\u0018"
                    + "\u0002\n\u0002\u0018\u0002\n\u0002\u0018\u0002\n\u0002\u0018\u0002\n\u0000\u0018\u00002\u00020"
                    + "\u0001B\u0007\u00a2\u0006\u0004\b\u0002\u0010\u0003J\u001b\u0010\u0004\u001a\r\u0012\t\u0012"
                    + "\u00070\u0006\u00a2\u0006\u0002\b\u00070\u0005H\u0007b\u0002\b\bb\u0002\b\t\u00a8\u0006\n";

    /** {@code fun sum(counts: List<@Positive Int>, @Positive times: Int): Int} */
    @Metadata(
            d1 = SUMS,
            d2 = {
                "Lshop/Sums;",
                "",
                "<init>",
                "()V",
                "sum",
                "",
                "counts",
                "",
                "Ljakarta/validation/constraints/Positive;",
                "times",
                "Ldev/langchain4j/agent/tool/Tool;",
                "Ldev/belay/annotations/ReadOnly;",
                "p"
            })
    static class Sums {
        @Tool
        @ReadOnly
        int sum(List<Integer> counts, @Positive int times) {
            return 1;
        }
    }

    @Metadata(
            d1 = SUMS,
            d2 = {
                "Lshop/Sums;",
                "",
                "<init>",
                "()V",
                "sum",
                "",
                "counts",
                "",
                "Ljakarta/validation/constraints/Positive;",
                "times",
                "Ldev/langchain4j/agent/tool/Tool;",
                "Ldev/belay/annotations/ReadOnly;",
                "p"
            })
    static class SumsWithFlag {
        @Tool
        @ReadOnly
        int sum(List<@Positive Integer> counts, @Positive int times) {
            return 1;
        }
    }

    static class InheritedSums extends Sums {}

    /** {@code fun one(@Positive count: Int): Int}, and {@code fun one(counts: List<@Positive Int>, times: Int)}, which is no tool. */
    @Metadata(
            d1 = HELPED,
            d2 = {
                "Lshop/Helped;",
                "",
                "<init>",
                "()V",
                "one",
                "",
                "count",
                "Ljakarta/validation/constraints/Positive;",
                "Ldev/langchain4j/agent/tool/Tool;",
                "Ldev/belay/annotations/ReadOnly;",
                "counts",
                "",
                "times",
                "p"
            })
    static class Helped {
        @Tool
        @ReadOnly
        int one(@Positive int count) {
            return 1;
        }
    }

    /** {@code var tags: Map<String, List<@NotBlank String>>} */
    @Metadata(
            d1 = BASKET,
            d2 = {
                "Lshop/Basket;",
                "",
                "<init>",
                "()V",
                "tags",
                "",
                "",
                "",
                "Ljakarta/validation/constraints/NotBlank;",
                "getTags",
                "()Ljava/util/Map;",
                "setTags",
                "(Ljava/util/Map;)V",
                "p"
            })
    static class Basket {
        public Map<String, ? extends List<String>> tags = Map.of();
    }

    @Metadata(
            d1 = BASKET,
            d2 = {
                "Lshop/Basket;",
                "",
                "<init>",
                "()V",
                "tags",
                "",
                "",
                "",
                "Ljakarta/validation/constraints/NotBlank;",
                "getTags",
                "()Ljava/util/Map;",
                "setTags",
                "(Ljava/util/Map;)V",
                "p"
            })
    static class BasketWithFlag {
        private Map<String, ? extends List<@NotBlank String>> tags = Map.of();

        public Map<String, List<@NotBlank String>> getTags() {
            return Map.copyOf(tags);
        }

        public void setTags(Map<String, ? extends List<@NotBlank String>> tags) {
            this.tags = tags;
        }
    }

    /** {@code fun find(): List<@Valid Basket>} */
    @Metadata(
            d1 = FINDS,
            d2 = {
                "Lshop/Finds;",
                "",
                "<init>",
                "()V",
                "find",
                "",
                "Lshop/Basket;",
                "Ljakarta/validation/Valid;",
                "Ldev/langchain4j/agent/tool/Tool;",
                "Ldev/belay/annotations/ReadOnly;",
                "p"
            })
    static class Finds {
        @Tool
        @ReadOnly
        List<BasketWithFlag> find() {
            return List.of();
        }
    }

    static class TakesBaskets {
        @Tool
        @ReadOnly
        void put(List<Basket> baskets) {}
    }

    static class ValidatesBaskets {
        @Tool
        @ReadOnly
        List<@Valid Basket> find() {
            return List.of();
        }
    }

    static class Wildcard {
        @Tool
        @ReadOnly
        void put(Map<String, ? extends List<@Positive Integer>> counts) {}
    }

    static class ArrayElements {
        @Tool
        @ReadOnly
        void put(List<@NotBlank String[]> rows) {}
    }

    static class TypeAlone {
        @Tool
        @ReadOnly
        void put(String @Size(max = 1) [] names) {}
    }

    static class Counts {
        List<Integer> counts = List.of();

        public void setCounts(List<@Positive Integer> counts) {
            this.counts = counts;
        }
    }

    static class SetterAlone {
        @Tool
        @ReadOnly
        void put(Counts counts) {}
    }

    static Stream<Arguments> unchecked() {
        return Stream.of(
                Arguments.of(new Sums(), "@Positive", "Sums.sum", FLAG),
                Arguments.of(new InheritedSums(), "@Positive", "Sums.sum", FLAG),
                Arguments.of(new TakesBaskets(), "@NotBlank", "Basket", FLAG),
                Arguments.of(new ValidatesBaskets(), "@NotBlank", "Basket", FLAG),
                Arguments.of(new Finds(), "@Valid", "Finds.find", FLAG),
                Arguments.of(new Wildcard(), "@Positive", "Wildcard.put", "@JvmSuppressWildcards"),
                Arguments.of(new ArrayElements(), "@NotBlank", "ArrayElements.put", "use a List"),
                Arguments.of(new TypeAlone(), "@Size", "TypeAlone.put", "before the declaration"),
                Arguments.of(new SetterAlone(), "@Positive", "Counts", "put it on the field counts"));
    }

    @ParameterizedTest
    @MethodSource("unchecked")
    void aConstraintThatWouldNeverBeCheckedIsRefused(Object tools, String constraint, String place, String fix) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder().tools(tools).build().close())
                .withMessageContainingAll(constraint, place, fix);
    }

    static class Checked {
        @Tool
        @ReadOnly
        void put(
                BasketWithFlag basket,
                @Size(max = 1) String[] names,
                List<String @Size(max = 1) []> rows,
                List<? extends @NotNull String> notes) {}

        /** Nothing asks for this result to be validated. */
        @Tool
        @ReadOnly
        Basket find() {
            return new Basket();
        }
    }

    @Test
    void whatIsInTheClassFileIsEnforced() throws IOException {
        try (Calls sums = new Calls(new SumsWithFlag());
                Calls helped = new Calls(new Helped());
                Calls checked = new Calls(new Checked())) {
            assertThat(sums.problems("sum", "{'counts':[1,-1],'times':1}"))
                    .containsExactly("counts[1]: must be greater than 0");
            assertThat(helped.problems("one", "{'count':-1}")).containsExactly("count: must be greater than 0");
            assertThat(checked.problems(
                            "put",
                            "{'basket':{'tags':{'a':['']}},'names':['a','b'],'rows':[['a','b']],'notes':[null]}"))
                    .map(problem -> problem.substring(0, problem.indexOf(':')))
                    .containsExactlyInAnyOrder("basket.tags.a[0]", "names", "rows[0]", "notes[0]");
        }
    }
}
