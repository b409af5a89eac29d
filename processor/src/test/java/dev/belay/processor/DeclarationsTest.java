package dev.belay.processor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.belay.ErrorResult;
import dev.belay.spi.ToolEffect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Subjects, labels, refusals and the other options: what reaches the wrapper, and what does not compile. */
class DeclarationsTest {
    @TempDir
    Path directory;

    private Javac javac(String source) {
        return new Javac(directory).source("Tools", source);
    }

    /** The arguments of each call of this method in the wrapper of {@code Tools}. */
    private static List<String> written(Javac javac, String method) throws IOException {
        return javac.compiles()
                .wrapper("BelayTools")
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("." + method + "("))
                .map(line -> line.substring(line.indexOf('(') + 1, line.lastIndexOf(')')))
                .map(arguments -> arguments.replace("\"", ""))
                .toList();
    }

    @Test
    void subjectsAreFoundAtAnyDepthUnderTheNamesThatTheModelSends() throws IOException {
        Javac javac = javac("""
                interface Tools {
                    record Line(@Subject String sku, int count) {}
                    @JsonNaming(com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy.class)
                    record Order(@Subject String orderId, Optional<List<? extends Line>> openLines, Line[][] boxes) {}
                    class Party { @Subject private String id; public String getId() { return id; } }
                    class Customer extends Party { public String name; }
                    sealed interface Target {}
                    record Card(@Subject String id, @Subject String token) implements Target {}
                    record Account(@Subject String id, @Subject String iban) implements Target {}
                    record Page<T>(List<T> items) {}
                    record Lines(@JsonValue List<Line> all) {}
                    record Note(String text, List<Note> replies, Map<String, Note> byAuthor) {}
                    record Ticket(@Subject long id, Note note) {}

                    @Tool @SideEffect void a(@P(name = "the_order") Order order, @Subject Set<String> tags);
                    @Tool @SideEffect void b(Customer from, Customer to);
                    @Tool @Idempotent(natural = true) void c(Target target);
                    @Tool @SideEffect void d(Page<Line> page, Lines lines);
                    @Tool @SideEffect void e(Ticket ticket, Note note);
                }
                """);

        assertThat(written(javac, "withSubjects"))
                .containsExactly(
                        "the_order.order_id, the_order.open_lines.sku, the_order.boxes.sku, tags",
                        "from.id, to.id",
                        "target.id, target.token, target.iban",
                        "page.items.sku, lines.sku",
                        "ticket.id");
    }

    @Test
    void subjectsAndLabelsAreInheritedFromAJar() throws IOException {
        Javac library = new Javac(directory.resolve("library"))
                .source("Line", "package lib; public record Line(@Subject @JsonProperty(\"item\") String sku) {}")
                .source("Party", "package lib; public class Party { @Subject private String id; }")
                .source("Store", """
                        package lib; public interface Store<T> {
                            @Tool @SideEffect(label = "Put {thing.sku} on {shelf}")
                            void put(@Subject @P(name = "shelf_id") String shelf, T thing, Party owner);
                        }
                        """)
                .compiles();
        String source = """
                class Tools implements lib.Store<lib.Line> {
                    public void put(String a, lib.Line b, lib.Party c) {}
                }
                """;

        assertThat(written(javac(source).using(library), "withSubjects"))
                .containsExactly("shelf_id, thing.item, owner.id");
        assertThat(new Javac(directory).wrapper("BelayTools")).contains("\"Put {thing.item} on {shelf_id}\"");
    }

    @Test
    void aSubjectMeansNothingToARead() throws IOException {
        Javac javac = javac("""
                interface Tools {
                    record Node(@Subject String id, List<Node> children) {}
                    @Tool @ReadOnly void find(@Subject String id, Node node, String name);
                    class Local implements Tools {
                        public void find(String id, Node node, @Subject String name) {}
                    }
                }
                """);

        assertThat(written(javac, "withSubjects")).isEmpty();
    }

    @Test
    void aSubjectThatNoPathCanReachIsRefused() {
        javac("""
                interface Tools {
                    record Line(@Subject String sku) {}
                    record Node(@Subject String id, List<Node> children) {}
                    record Folder(List<Line> lines, Optional<Folder> parent) {}
                    record OrderId(@Subject @JsonValue String value) {}
                    record Nest<T>(@Subject String id, Nest<List<T>> left, Nest<Set<T>> right) {}

                    @Tool @SideEffect void a(Node tree); // error: Node contains itself, so its subjects may lie at any depth
                    @Tool @SideEffect void b(Folder folder); // error: Folder contains itself
                    @Tool @SideEffect void c(Map<String, Line> lines); // error: Use a List of records
                    @Tool @SideEffect void d(OrderId id); // error: Move @Subject to the parameter or component
                    @Tool @SideEffect void e(@Subject @P(name = "a.b") String id); // error: a dot separates the names
                    @Tool @SideEffect void f(@Subject Attempt attempt); // error: 'attempt' is injected
                    @Tool @SideEffect void g(@Subject @ToolMemoryId String user); // error: 'user' is injected
                    @Tool @SideEffect void h(Nest<String> nest); // error: ever larger type arguments
                }
                """).failsWhereMarked();
    }

    @Test
    void aClassMayNotChangeItsInterfacesSubjectsOrFinalAfter() {
        javac("""
                interface Tools {
                    @Tool @SideEffect(rejectOn = NoSuchElementException.class) void pay(@Subject String bill, String payee);
                    @Reconciles(value = "pay", finalAfter = "1m") Reconciliation<Void> find();

                    abstract class Same implements Tools {
                        @SideEffect(rejectOn = NoSuchElementException.class)
                        public void pay(@Subject String bill, String payee) {}
                    }
                    interface Slow extends Tools {
                        @Reconciles(value = "pay", finalAfter = "1h") Reconciliation<Void> find();
                    }
                    abstract class Other implements Tools {
                        public void pay(String bill, @Subject String payee) {} // error: @Subject is not on the interface
                        @Reconciles(value = "pay", finalAfter = "1h") // error: another finalAfter here than in Tools
                        public abstract Reconciliation<Void> find();
                    }
                }
                """).failsWhereMarked();
    }

    @Test
    void aLabelIsWrittenWithTheNamesThatTheModelSends() throws IOException {
        Javac javac = javac("""
                interface Tools {
                    record Person(@JsonProperty("full_name") String name, Optional<Person> boss) {}
                    @Tool @SideEffect(label = "Pay ${amount} ({sum}) to {to.name}, cc {to.boss.full_name}")
                    void a(@P(name = "sum") int amount, List<Person> to);
                    @Tool @SideEffect(label = "From {from} to {to}")
                    void b(@P(name = "to") String from, @P(name = "from") String to);
                }
                """);

        assertThat(written(javac, "withLabel"))
                .containsExactly("Pay ${sum} ({sum}) to {to.full_name}, cc {to.boss.full_name}", "From {from} to {to}");
    }

    @Test
    void aLabelMustNameArguments() {
        javac("""
                interface Tools {
                    record Order(String id, int total) {}
                    @Tool @SideEffect(label = "{ordr}") void a(Order order, int n); // error: Use one of {order}, {n}.
                    @Tool @SideEffect(label = "{order.no}") void b(Order order); // error: Use one of {order.id}, {order.total}.
                    @Tool @SideEffect(label = "{id.length}") void c(String id); // error: Use {id}, which has no named parts
                    @Tool @SideEffect(label = "{attempt}") void d(Attempt attempt); // error: The model sends this tool none
                    @Tool @SideEffect(label = "100% {}") void e(String id); // error: {} names no argument
                    @Tool @SideEffect(label = "Pay {id") void f(String id); // error: a brace without its partner
                    @Tool @SideEffect(label = "Pay id}") void g(String id); // error: a brace without its partner
                    @Tool @SideEffect(label = "Pay {{id}}") void h(String id); // error: a brace without its partner
                    @Tool @SideEffect(label = " ") void i(); // error: The label is blank
                    @Tool @SideEffect(label = "{id} {a.b}") void fine(@P(name = "a.b") String id);
                    @Tool @SideEffect(label = "{o.id}") void j(@P(name = "a.b") Order o); // error: a dot separates the names
                }
                """).failsWhereMarked();
    }

    @Test
    void optionsMustMakeSense() {
        javac("""
                abstract class Tools {
                    private static class Hidden extends RuntimeException { private static final long serialVersionUID = 1; }
                    @Tool @SideEffect(rejectOn = RuntimeException.class) void a() {} // error: cannot name RuntimeException
                    @Tool @SideEffect(rejectOn = Exception.class) void b() {} // error: may also be thrown after a change
                    @Tool @ReadOnly(rejectOn = Throwable.class) void c() {} // error: cannot name Throwable
                    @Tool @SideEffect(rejectOn = {ErrorResult.class, java.net.SocketException.class}) // error: cannot name SocketException
                    void d() {}
                    @Tool @SideEffect(rejectOn = Hidden.class) void e() {} // error: Make it visible
                    @Tool @SideEffect(repeatable = true) void f(@OperationKey String id) {} // error: once for each key
                    @Tool @SideEffect(repeatable = true) @Idempotent(natural = true) void g() {} // error: Remove repeatable
                    @Tool @SideEffect void h() {}
                    @Reconciles(value = "h", finalAfter = "0s") // error: finalAfter "0s" is not a duration
                    abstract Reconciliation<Void> find();
                }
                """).failsWhereMarked();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                IllegalArgumentException.class,
                SQLException.class,
                ErrorResult.class,
                AssertionError.class,
                UncheckedIOException.class,
                TimeoutException.class,
                InterruptedException.class,
                CancellationException.class,
                CompletionException.class,
                ExecutionException.class,
                InvocationTargetException.class,
                UndeclaredThrowableException.class
            })
    void theCompilerAndStartUpRefuseTheSameExceptions(Class<? extends Throwable> type) {
        List<String> errors = javac("interface Tools { @Tool @SideEffect(rejectOn = %s.class) void a(); }"
                        .formatted(type.getName()))
                .run();
        Throwable atStartUp = catchThrowable(() -> ToolEffect.sideEffect().withRejectOn(type));

        assertThat(errors).hasSize(atStartUp == null ? 0 : 1).allMatch(error -> error.contains("cannot name"));
    }

    @Test
    void anErrorPointsAtItsAttribute() throws IOException {
        Javac javac = javac("""
                interface Tools {
                    @Tool @SideEffect(confirm = true,
                        rejectOn = {Exception.class},
                        repeatable = true,
                        label = "{no}")
                    void a(@OperationKey String id);
                    @Reconciles(value = "a", finalAfter = "soon")
                    Reconciliation<Void> find();
                }
                """);
        javac.run();

        assertThat(javac.pointedAt()).containsExactly("{Exception.class},", "true,", "\"{no}\")", "\"soon\")");
    }
}
