package dev.belay.projects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only start-up can see: an object that no wrapper describes truthfully. */
class RegistrationTest {
    private static final String PROCESSOR = "dev.belay.processor.BelayProcessor";

    @TempDir
    Path directory;

    static class Orders {
        @Tool
        @ReadOnly
        void find(String id) {}
    }

    interface Store<T> {
        @Tool
        @ReadOnly
        void look(T item);
    }

    private static void assertRefused(Object tools, String... parts) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder().tools(tools).build().close())
                .withMessageContainingAll(parts);
    }

    @Test
    void anObjectWithNoToolsIsRefused() {
        assertRefused(Orders.class, "Pass an instance");
        assertRefused("orders", "java.lang.String has no @Tool method");
        assertRefused(
                Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Runnable.class}, (proxy, method, values) -> null),
                "A JDK proxy shows only its interfaces");
    }

    @Test
    @SuppressWarnings({"EffectivelyPrivate", "UnusedMethod", "UnusedVariable"
    }) // Belay finds them by their annotations.
    void aClassThatNoProcessorCanSeeMayNotAddOrChangeAnything() {
        assertRefused(
                new Object() {
                    @Tool
                    @ReadOnly
                    public void look() {}
                },
                "local or anonymous");
        assertRefused(
                new Orders() {
                    @Tool
                    @ReadOnly
                    public void find(int number) {}
                },
                "it lacks the tool find");
        assertRefused(
                new Orders() {
                    @Override
                    @SideEffect(approval = true)
                    void find(String id) {}
                },
                "has other annotations");
        assertRefused(
                new Orders() {
                    @Reconciles("find")
                    public Reconciliation<Void> found() {
                        return Reconciliation.notSeenYet();
                    }
                },
                "it lacks the reconciler found");
        assertRefused((Store<String>) item -> {}, "take type variables");
    }

    @Test
    void discoveryFindsInheritedTools() {
        assertThat(Belay.hasTools(new Orders() {}.getClass())).isTrue();
        assertThat(Belay.hasTools(RegistrationTest.class)).isFalse();
    }

    @Test
    void aMissingWrapperNamesTheLikelyCause() throws Exception {
        compile("@Tool @ReadOnly public void pay(String bill) {}", "-proc:none");

        assertCompiledIsRefused("has no wrapper shop.BelayShop", "annotationProcessorPaths", "JDK 23");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @Tool @SideEffect(approval = true) public void pay(String bill) {}                 | has other annotations
            @Tool @SideEffect public void pay(@OperationKey String bill) {}                    | has other annotations
            @Tool(name = "settle") @SideEffect public void pay(String bill) {}                 | has other annotations
            @Tool @SideEffect public void pay(long bill) {}                                    | is gone or has other parameters
            @Tool @SideEffect public void pay(String bill) {} @Tool @ReadOnly void find() {}   | it lacks the tool find
            """)
    void aWrapperOlderThanItsClassIsRefused(String changed, String difference) throws Exception {
        compile("@Tool @SideEffect public void pay(String bill) {}", "-processor", PROCESSOR);
        compile(changed, "-proc:none");

        assertCompiledIsRefused(difference, "rebuild from clean");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @Subject String bill | String bill           | has other annotations
            String payee         | @Subject String payee | has other annotations
            Pay {bill}           | Settle {bill}         | has other annotations
            {bill}               | {payee}               | has other annotations
            "2m"                 | "1h"                  | has another finalAfter
            "2m"                 | ""                    | has another finalAfter
            """)
    void aWrapperOlderThanASubjectALabelOrAFinalAfterIsRefused(String before, String after, String difference)
            throws Exception {
        String members = """
                @Tool @SideEffect(label = "Pay {bill}") public void pay(@Subject String bill, String payee) {}
                @Reconciles(value = "pay", finalAfter = "2m") dev.belay.Reconciliation<Void> find() { return null; }
                """;
        compile(members, "-processor", PROCESSOR);
        compile(members.replace(before, after), "-proc:none");

        assertCompiledIsRefused(difference, "rebuild from clean");
    }

    static class Returns {
        record Goods(@Subject @JsonProperty("order_id") String orderId) {}

        @Tool
        @SideEffect(label = "Return {goods.orderId} to {shop}")
        void takeBack(Goods goods, @Subject @P(name = "shop_id") String shop) {}

        @Reconciles(value = "takeBack", finalAfter = "1d")
        Reconciliation<Void> findReturn() {
            return Reconciliation.notSeenYet();
        }

        @Tool
        @ReadOnly
        void look(Goods goods, @Subject String shop) {}
    }

    @Test
    void aWrapperMayRespellALabelAndDropAReadsSubjects() {
        try (Belay belay = Belay.builder()
                .tools(new Returns())
                .ledger(directory.resolve("belay.db"))
                .build()) {
            assertThat(belay.tools())
                    .map(ToolDefinition::effect)
                    .contains(
                            ToolEffect.readOnly(),
                            ToolEffect.sideEffect()
                                    .withSubjects("goods.order_id", "shop_id")
                                    .withLabel("Return {goods.order_id} to {shop_id}")
                                    .withFinalAfter(Duration.ofDays(1)));
        }
    }

    @Test
    void aDefinitionThatIsBuiltByHandMayNotContradictRepeatable() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ToolEffect.naturallyIdempotent().withRepeatable())
                .withMessageContaining("cannot be repeatable");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ToolDefinition.builder(
                                "pay", ToolEffect.sideEffect().withRepeatable())
                        .parameter(ToolParameter.argument("bill", String.class).asOperationKey())
                        .calling((values, attempt) -> null))
                .withMessageContaining("cannot be repeatable");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            record Bill(String id, Kind kind, int cents) {} enum Kind { A } | the schema lacks cents of shop.Shop$Bill
            record Bill(Kind kind) {} enum Kind { A }                       | the schema offers id
            record Bill(String id, Kind kind) {} enum Kind { A, B }         | shop.Shop$Kind has [A, B]
            """)
    void aWrapperOlderThanAParametersTypeIsRefused(String changed, String difference) throws Exception {
        String tool = "@Tool @ReadOnly public void pay(Bill bill) {}";
        compile(tool + "record Bill(String id, Kind kind) {} enum Kind { A }", "-processor", PROCESSOR);
        compile(tool + changed, "-proc:none");

        assertCompiledIsRefused(difference, "rebuild from clean");
    }

    @Test
    void aNullablePropertyOfARecordInAJarIsOptional() throws Exception {
        javac(
                "Line",
                "public record Line(String sku, @org.jspecify.annotations.Nullable String note) {}",
                "-proc:none");
        Files.delete(directory.resolve("Line.java"));
        compile(
                "@Tool @ReadOnly public String add(Line one, Line two) { return one.note() + two.note(); }",
                "-processor",
                PROCESSOR);

        try (URLClassLoader loader = compiled();
                Belay belay = Belay.builder().tools(shopIn(loader)).build();
                Task task = belay.task(Caller.conversation("c-1"))) {
            assertThat(belay.tools().get(0).schema())
                    .contains("\"required\":[\"sku\"]")
                    .doesNotContain("\"note\"]");
            assertThat(task.call("add", "{\"one\":{\"sku\":\"A\",\"note\":\"n\"},\"two\":{\"sku\":\"B\"}}")
                            .output())
                    .contains("\"nnull\"");
        }
    }

    private void compile(String members, String... options) throws IOException {
        javac(
                "Shop",
                "import dev.belay.annotations.*; import dev.langchain4j.agent.tool.Tool; public class Shop {" + members
                        + "}",
                options);
    }

    private void javac(String name, String text, String... options) throws IOException {
        Path source = Files.writeString(directory.resolve(name + ".java"), "package shop; " + text);
        Jdk.run(
                "javac",
                List.of(options),
                "-cp",
                Jdk.path(Jdk.libraries()) + File.pathSeparator + directory,
                "-d",
                directory,
                source);
    }

    private URLClassLoader compiled() throws IOException {
        return new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader());
    }

    private static Object shopIn(ClassLoader loader) throws ReflectiveOperationException {
        return loader.loadClass("shop.Shop").getConstructor().newInstance();
    }

    private void assertCompiledIsRefused(String... parts) throws Exception {
        try (URLClassLoader loader = compiled()) {
            assertRefused(shopIn(loader), parts);
        }
    }
}
