package dev.belay.processor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test is one compile, which must report every marked line and no other. */
class CompileErrorsTest {
    @TempDir
    Path directory;

    private Javac fails(String source) {
        return new Javac(directory).source("Tools", source).failsWhereMarked();
    }

    @Test
    void aToolWithNoEffectFailsInAProjectThatNeverMentionsBelay() {
        Javac javac = new Javac(directory).file("Tools", """
                package shop;
                class Tools {
                    @dev.langchain4j.agent.tool.Tool
                    void pay() {} // error: Tool 'pay' does not declare its effect. Add @ReadOnly
                }
                """).failsWhereMarked();

        assertThat(javac.wrapperFile("BelayTools")).doesNotExist();
    }

    @Test
    void effectsMustMakeSense() {
        fails("""
                interface Tools {
                    @Tool @ReadOnly
                    @SideEffect // error: both @ReadOnly and @SideEffect
                    void a();
                    @Tool @ReadOnly
                    @Idempotent(natural = true) // error: both @ReadOnly and @Idempotent
                    void b();
                    @Tool
                    @Idempotent // error: Add an Attempt parameter
                    void c();
                    @Tool @Idempotent(keyTtl = "1 day") void d(Attempt a); // error: keyTtl "1 day" is not a duration
                    @Tool @Idempotent(keyTtl = "0s") void e(Attempt a); // error: is not a duration
                    @Tool @Idempotent(keyTtl = "99999999999999999999d") void f(Attempt a); // error: is not a duration
                    @Tool @Idempotent(natural = true, keyTtl = "1h") void g(); // error: no key to expire
                    @Tool @ReadOnly(scopes = " ") void h(); // error: A scope is blank
                    @SideEffect void i(); // error: has no @Tool

                    interface Reads { @Tool @ReadOnly void x(); }
                    interface Writes { @Tool @SideEffect void x(); }
                    class Both implements Reads, Writes {
                        public void x() {} // error: inherits different effects
                    }
                    class Settled implements Reads, Writes {
                        @SideEffect public void x() {}
                    }
                }
                """);
    }

    @Test
    void aClassMayNotChangeTheGuardsOfItsInterfacesTool() {
        fails("""
                interface Tools {
                    @Tool @SideEffect String pay(@NotBlank String bill, List<Integer> cents);
                    @Tool @SideEffect @Idempotent void charge(Attempt a);

                    abstract class Approved implements Tools {
                        @SideEffect(approval = true) // error: another effect here than in Tools. Behind a proxy
                        public abstract String pay(String bill, List<Integer> cents);
                        @SideEffect // error: another effect here
                        public abstract void charge(Attempt a);
                    }
                    abstract class Marked implements Tools {
                        @Sensitive // error: @Sensitive is not on the interface
                        public abstract String pay(
                                @OperationKey // error: @OperationKey is not on the interface
                                @Size(max = 9) String bill, // error: @Size is not on the interface
                                List<@Max(100) Integer> cents); // error: @Max is not on the interface
                    }
                    abstract class Repeated implements Tools {
                        @Tool("Pay a bill") @SideEffect(approval = false)
                        public abstract String pay(@NotBlank String bill, List<Integer> cents);
                    }
                    interface Stricter extends Tools {
                        @SideEffect(approval = true) String pay(@OperationKey String bill, List<Integer> cents);
                    }
                    abstract class Bare implements Stricter {
                        public abstract String pay(String bill, List<Integer> cents);
                    }
                }
                """);
    }

    @Test
    void anErrorPointsAtTheAttributeAnnotationOrParameterAtFault() throws IOException {
        Javac javac = new Javac(directory).source("Tools", """
                interface Tools {
                    @Tool(name = "a b") @ReadOnly void a();
                    @Tool @Idempotent(keyTtl = "soon") void b(Attempt a);
                    @Tool @ReadOnly void c(String s, @NotBlank int n);
                    @Tool @ReadOnly void d(String s, Object any);
                }
                """);

        assertThat(javac.run()).allMatch(error -> error.contains("[Belay] "));
        assertThat(javac.pointedAt())
                .containsExactly(
                        "\"a b\") @ReadOnly void a();", "\"soon\") void b(Attempt a);", "@NotBlank int n);", "any);");
    }

    @Test
    void theWrapperMustBeAbleToCallTheTool() {
        fails("""
                class Tools {
                    private record Secret(String s) {}
                    @Tool @ReadOnly private void a() {} // error: a is private
                    @Tool @ReadOnly static void b() {} // error: Make it an instance method
                    @Tool @ReadOnly <T> void c() {} // error: has type parameters
                    @Tool @ReadOnly void d() throws Throwable {} // error: throws Throwable
                    @Tool @ReadOnly void e(List<Secret> s) {} // error: cannot name Tools.Secret
                    @Tool @ReadOnly Secret f() { return null; } // error: cannot name Tools.Secret
                    @Tool @SideEffect java.util.concurrent.Future<String> g() { return null; } // error: before its work is
                    @Tool @SideEffect java.util.concurrent.Flow.Publisher<String> h() { return null; } // error: before its work is
                    private static class Hidden { // error: Make it package-private
                        @Tool @ReadOnly void x() {}
                    }
                }
                """);
    }

    @Test
    void namesMustBeUniqueFreeAndAcceptedByProviders() {
        fails("""
                interface Tools {
                    @Tool @ReadOnly void find(String id);
                    @Tool @ReadOnly void find(int id); // error: Two tools are named 'find'
                    @Tool @ReadOnly void check_operation(); // error: one of Belay's own tools
                    @Tool(name = "repeat_operation") @ReadOnly void a(); // error: one of Belay's own tools
                    @Tool(name = "withdraw_operation") @ReadOnly void b(); // error: one of Belay's own tools
                    @Tool(name = "orders.find") @ReadOnly void c(); // error: Providers reject the tool name
                    @Tool @ReadOnly void größe(); // error: Providers reject the tool name
                    @Tool(name = "%s") @ReadOnly void d(); // error: up to 64
                    @Tool @ReadOnly void e(@P(name = "a b") String s); // error: Providers reject the parameter name
                    @Tool @ReadOnly void f(String id,
                        @P(name = "id") String other); // error: Two parameters are named 'id'
                }
                """.formatted("x".repeat(65)));
    }

    @Test
    void keysAndInjectedParametersMustFitTheTool() {
        fails("""
                interface Tools {
                    @Tool @ReadOnly void a(@OperationKey String id); // error: no meaning on a read
                    @Tool @SideEffect void b(@OperationKey @Nullable String id); // error: cannot be optional
                    @Tool @SideEffect void c(@OperationKey Optional<String> id); // error: cannot be optional
                    @Tool @SideEffect void d(@OperationKey @P(required = false) String id); // error: cannot be optional
                    @Tool @SideEffect void e(@OperationKey @ToolMemoryId String id); // error: is injected
                    @Tool @Idempotent(natural = true) void f(@OperationKey String id); // error: natural = true
                    @Tool @SideEffect void g(InvocationParameters p); // error: use Attempt.caller()
                    @Tool @ReadOnly void h(InvocationContext c); // error: does not inject InvocationContext
                    @Tool @ReadOnly void i(@P(required = false) int n); // error: a primitive cannot be absent. Use Integer
                    @Tool @ReadOnly void j(@P(defaultValue = "5.5") int n); // error: is not a valid int
                    @Tool @ReadOnly void k(@P(defaultValue = "SOON") java.time.DayOfWeek d); // error: is not a valid DayOfWeek
                    @Tool @ReadOnly void l(@P(defaultValue = "x") Optional<String> s); // error: would never be empty
                    @Tool @SideEffect void m(@OperationKey @P(defaultValue = "x") String id); // error: cannot be optional
                }
                """);
    }

    @Test
    void aReconcilerMustMatchItsTool() {
        fails("""
                interface Tools {
                    @Tool @ReadOnly String find();
                    @Tool @SideEffect String pay(String bill, @Nullable Integer tip);
                    @Tool @SideEffect void ship();
                    @Tool @SideEffect int count();

                    @Reconciles("pai") Reconciliation<String> a(); // error: side effects: [pay, ship, count]
                    @Reconciles("find") Reconciliation<String> b(); // error: nothing to reconcile
                    @Reconciles("ship") Reconciliation<String> c(); // error: must return Reconciliation<Void>
                    @Reconciles("count") int d(); // error: must return Reconciliation<Integer>
                    @Reconciles("pay") Reconciliation<String> e(
                        String invoice, // error: has no parameter 'invoice'. A reconciler may take an Attempt and any of [bill, tip]
                        long bill, // error: 'bill' is String in tool 'pay'
                        int tip); // error: 'tip' is Integer in tool 'pay'
                    @Reconciles("pay") Reconciliation<String> f(); // error: already has the reconciler e
                    @Tool @ReadOnly @Reconciles("pay") Reconciliation<String> g(); // error: both a tool and a reconciler
                }
                """);
    }

    @Test
    void everyTypeMustBeBindable() {
        fails("""
                @SuppressWarnings("rawtypes")
                interface Tools {
                    interface Open {}
                    record Order(List<Line> lines) {}
                    record Line(Object extra) {}
                    class NoCreator { NoCreator(int a, int b) {} }
                    class Unnamed { @JsonCreator Unnamed(int a, int b) {} }
                    class Outer { class Inner {} }
                    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) interface ByClass {}
                    @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION) interface Guessed {}
                    sealed interface Clash { record A(String type) implements Clash {} }
                    sealed interface Leaky { non-sealed interface Any extends Leaky {} }
                    record Flat(@JsonUnwrapped Order order) {}
                    record Twice(String a, @JsonProperty("a") String b) {}
                    record Nest<T>(Optional<Nest<List<T>>> left, Optional<Nest<Set<T>>> right) {}

                    @Tool @ReadOnly void a(Object o); // error: Cannot bind 'o': Object has no schema
                    @Tool @ReadOnly void b(com.fasterxml.jackson.databind.JsonNode o); // error: JsonNode has no schema
                    @Tool @ReadOnly void c(List o); // error: is a raw type
                    @Tool @ReadOnly void d(List<?> o); // error: Cannot bind 'o[]'
                    @Tool @ReadOnly void e(Open o); // error: Seal it
                    @Tool @ReadOnly void f(Order o); // error: Cannot bind 'o.lines[].extra'
                    @Tool @ReadOnly void g(Map<Order, String> o); // error: cannot be the key
                    @Tool @ReadOnly void h(NoCreator o); // error: no constructor that Jackson can call
                    @Tool @ReadOnly void i(Unnamed o); // error: Add @JsonProperty("a")
                    @Tool @ReadOnly void j(Outer.Inner o); // error: Make it static
                    @Tool @ReadOnly void k(ByClass o); // error: choose a class to load
                    @Tool @ReadOnly void l(Class<String> o); // error: has no schema
                    @Tool @ReadOnly void m(Guessed o); // error: does not name its subtype
                    @Tool @ReadOnly void n(Clash o); // error: also names the subtype
                    @Tool @ReadOnly void o(Leaky o); // error: open to any subtype
                    @Tool @ReadOnly void p(Flat o); // error: uses @JsonUnwrapped
                    @Tool @ReadOnly void q(Twice o); // error: two properties named 'a'
                    @Tool @ReadOnly void r(Nest<String> o); // error: ever larger type arguments
                    @Tool @ReadOnly void s(Date o); // error: a java.time type

                    class Generic<T> {
                        @Tool @ReadOnly void x(T o) {} // error: is a type variable
                    }
                }
                """);
    }

    @Test
    void aConstraintMustApplyToItsType() {
        fails("""
                interface Tools {
                    @jakarta.validation.Constraint(validatedBy = SkuValidator.class) @interface Sku {}
                    abstract class SkuValidator implements jakarta.validation.ConstraintValidator<Sku, CharSequence> {}
                    @jakarta.validation.Constraint(validatedBy = {}) @NotBlank @interface Name {}
                    record Line(String sku,
                        @Size(max = 3) int count) {} // error: @Size cannot apply to int

                    @Tool @ReadOnly void a(@NotBlank Integer n); // error: @NotBlank cannot apply to Integer: it needs text
                    @Tool @ReadOnly void b(@Positive boolean b); // error: it needs a number
                    @Tool @ReadOnly void c(@Past String s); // error: it needs a date or time
                    @Tool @ReadOnly void d(@Email Optional<String> s); // error: put it on the type argument
                    @Tool @ReadOnly void e(List<@AssertTrue String> s); // error: it needs a boolean
                    @Tool @ReadOnly void f(@Sku long n); // error: it needs CharSequence
                    @Tool @ReadOnly void g(@Name long n); // error: @Name cannot apply to long
                    @Tool @ReadOnly void h(@Pattern(regexp = "[") String s); // error: does not compile
                    @Tool @ReadOnly void i(@Size(min = 2, max = 1) String s); // error: min from 0 to its max
                    @Tool @ReadOnly void j(@DecimalMin("1,5") double d); // error: needs a number such as
                    @Tool @ReadOnly @NotBlank int k(); // error: cannot apply to int
                    @Tool @ReadOnly void l(Line line, Line again);
                    @Tool @ReadOnly void fine(@Sku String a, @Size(max = 2) int[] b, @Min(1) OptionalInt c, @Name String d);
                }
                """);
    }

    @Test
    void aFaultInABaseIsReportedOnceHoweverManySubclassesItHas() {
        fails("""
                class Tools {
                    @Tool void pay() {} // error: does not declare its effect
                    static class A extends Tools {}
                    static class B extends Tools {}
                }
                """);
    }

    @Test
    void aWrapperNeverReplacesAClassOfTheSameName() {
        new Javac(directory)
                .source("BelayTools", "class BelayTools {}")
                .source("Tools", """
                class Tools { // error: Cannot write the wrapper BelayTools
                    @Tool @ReadOnly void find() {}
                }
                """)
                .failsWhereMarked();
    }

    @Test
    void aMissingTypeIsNamed() {
        Javac javac =
                new Javac(directory).source("Tools", "interface Tools { @Tool @ReadOnly void find(List<Absent> a); }");

        assertThat(javac.run()).anyMatch(error -> error.contains("Cannot wrap Tools: the type Absent cannot be found"));
    }

    @Test
    void whatJacksonWouldDropOnItsWayToTheToolIsRefused() {
        fails("""
                interface Tools {
                    record Address(String street, String city) {}
                    record Partial(@JsonIgnoreProperties("city") Address to) {}
                    class Child { @JsonBackReference public Address home; }
                    @Tool @ReadOnly void a(Partial p); // error: uses @JsonIgnoreProperties in a way
                    @Tool @ReadOnly void b(Child c); // error: uses @JsonBackReference in a way
                    @Tool @ReadOnly dev.langchain4j.service.TokenStream c(); // error: reported as done before its work is
                }
                """);
    }

    /** The declarations are as kapt's stubs have them. */
    @Test
    void kotlinsSuspendFunctionsAndDataClassesAreRefusedByName() {
        new Javac(directory)
                .file("Metadata", "package kotlin; public @interface Metadata {}")
                .file("Continuation", "package kotlin.coroutines; public interface Continuation<T> {}")
                .source("Tools", """
                        interface Tools {
                            @kotlin.Metadata final class Bill {
                                private final String id = null;
                                public Bill(String id) {}
                                public String getId() { return null; }
                            }
                            @kotlin.Metadata final class Annotated {
                                private final String id = null;
                                @JsonCreator public Annotated(@JsonProperty("id") String id) {}
                                public String getId() { return null; }
                            }
                            @Tool @ReadOnly Object a(kotlin.coroutines.Continuation<? super String> $completion); // error: suspend functions are not supported
                            @Tool @ReadOnly void b(Bill bill); // error: data classes are not supported. Give its constructor a @JsonCreator
                            @Tool @ReadOnly void c(Annotated bill);
                        }
                        """)
                .failsWhereMarked();
    }

    @Test
    void anOptionalParameterMustBeAllowedToBeAbsent() {
        fails("""
                interface Tools {
                    @Tool @ReadOnly void a(@P(required = false) @NotBlank String s); // error: refuses a call that leaves it out
                    @Tool @ReadOnly void b(@Nullable @NotNull Integer n); // error: refuses a call that leaves it out
                    @Tool @ReadOnly void c(@NotNull Optional<@NotBlank String> s, @P(defaultValue = "x") @NotBlank String t);
                }
                """);
    }
}
