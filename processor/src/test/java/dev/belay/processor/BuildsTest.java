package dev.belay.processor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The processor among other processors, and across the edge of a jar. */
class BuildsTest {
    @TempDir
    Path directory;

    private Javac javac(String name) {
        return new Javac(directory.resolve(name));
    }

    @Test
    void aBareSubclassOfAGenericBaseInAJarKeepsItsNamesAndApproval() throws IOException {
        Javac library = javac("library").option("-g:none").source("Base", """
                package base;
                public abstract class Base<T> {
                    @Tool @SideEffect(approval = true) public void save(@OperationKey String id, T item, @Nullable String note) {}
                    @Reconciles("save") public Reconciliation<Void> saved(String id) { return null; }
                }
                """).compiles();

        String wrapper = javac("application")
                .using(library)
                .file("Shop", "package shop; class Shop extends base.Base<java.time.LocalDate> {}")
                .compiles()
                .wrapper("BelayShop");

        assertThat(wrapper)
                .contains(
                        "save(String id, LocalDate item, @Nullable String note)",
                        "\"required\":[\"id\",\"item\"]",
                        ".withApproval()",
                        ".asOperationKey()",
                        "target.saved((String) values[0])");
    }

    @Test
    void aToolFromAJarThatNeverUsedBelayNeedsAnOverrideWithAnEffect() throws IOException {
        Javac library = javac("library")
                .option("-g:none")
                .processors()
                .source("Base", """
                package base;
                public class Base {
                    @Tool public void pay() {}
                    public static class Nameless { @Tool @ReadOnly public void find(String id) {} }
                    public static class Guarded { @Tool @ReadOnly protected void look() {} }
                    public static class Plain { @Tool("Ship it") public void ship(String id) {} }
                }
                """)
                .compiles();

        javac("bare").using(library).source("Shop", """
                class Shop extends base.Base { // error: In base.Base.pay(): Tool 'pay' does not declare its effect
                    static class A extends base.Base.Nameless {} // error: has no name for this parameter
                    static class B extends base.Base.Guarded {} // error: Make it public
                }
                """).failsWhereMarked();
        Javac mended = javac("mended")
                .using(library)
                .source("Shop", "class Shop extends base.Base.Plain { @SideEffect public void ship(String parcel) {} }")
                .compiles();
        assertThat(mended.wrapper("BelayShop")).contains("ship(String parcel)", "Ship it");
    }

    @Test
    void aRecordHasTheSameSchemaFromItsClassFileAsFromItsSource() throws IOException {
        String types = """
                @JsonNaming(com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy.class)
                public record Line(@NotBlank String itemId, @JsonProperty("n") @Positive int count, Optional<String> note, Kind kind) {
                    public sealed interface Kind { record A() implements Kind {} record B(int size) implements Kind {} }
                }
                """;
        String tools = "interface Tools { @Tool @ReadOnly void add(Line line); }";
        Javac library = javac("library").option("-g:none").source("Line", types).compiles();

        assertThat(javac("apart")
                        .using(library)
                        .source("Tools", tools)
                        .compiles()
                        .wrapper("BelayTools"))
                .isEqualTo(javac("together")
                        .source("Line", types)
                        .source("Tools", tools)
                        .compiles()
                        .wrapper("BelayTools"))
                .contains("\"required\":[\"item_id\",\"n\",\"kind\"]");
    }

    @Test
    void aDeserializerOfJackson3HidesTheSchemaToo() throws IOException {
        Javac javac = javac("jackson3").source("Tools", """
                interface Tools {
                    abstract class Cents extends tools.jackson.databind.ValueDeserializer<Long> {}
                    record Price(@tools.jackson.databind.annotation.JsonDeserialize(using = Cents.class) Long amount) {}

                    @Tool @ReadOnly void quote(Price price);
                }
                """);

        assertThat(javac.run()).anyMatch(diagnostic -> diagnostic.contains("uses @JsonDeserialize in a way"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void seesWhatLombokAddsInEitherOrder(boolean lombokFirst) throws Exception {
        Processor lombok = Class.forName("lombok.launch.AnnotationProcessorHider$AnnotationProcessor")
                .asSubclass(Processor.class)
                .getConstructor()
                .newInstance();
        Javac javac = javac("lombok")
                .processors(
                        lombokFirst
                                ? new Processor[] {lombok, new BelayProcessor()}
                                : new Processor[] {new BelayProcessor(), lombok})
                .source("Tools", """
                        @lombok.RequiredArgsConstructor
                        class Tools {
                            private final String region;

                            static class Partly { public String id; @lombok.Getter @lombok.Setter private int count; }
                            @lombok.Data @lombok.NoArgsConstructor @lombok.AllArgsConstructor
                            static class Address { private String street; private boolean verified; }
                            @lombok.Value @lombok.Builder @lombok.extern.jackson.Jacksonized
                            static class Parcel { int kg; @Nullable String note; }

                            @Tool @SideEffect void send(Partly partly, Address to, Parcel parcel) {}

                            interface Drafts { @Tool @ReadOnly Parcel.ParcelBuilder draft(); }
                        }
                        """);

        assertThat(javac.run()).noneMatch(diagnostic -> !diagnostic.contains("Jackson2 and Jackson3"));
        assertThat(javac.wrapper("BelayTools"))
                .contains(
                        "\"required\":[\"id\",\"count\"]",
                        "\"required\":[\"street\",\"verified\"]",
                        "\"required\":[\"kg\"]");
        assertThat(javac.wrapper("BelayTools_Drafts")).contains("ToolResult<Tools.Parcel.ParcelBuilder> draft()");
    }

    @Test
    void waitsForSupertypesAndConstantsThatAnotherProcessorWrites() throws IOException {
        Javac javac = javac("generated")
                .processors(new BelayProcessor(), new WritesBase())
                .source("Shop", "class Shop extends Base {}")
                .source("Named", "class Named { @Tool(name = Base.NAME) @ReadOnly void find() {} }")
                .compiles();

        assertThat(javac.wrapper("BelayShop")).contains("close(String id)");
        assertThat(javac.wrapper("BelayNamed")).contains("builder(\"look_up\"");
    }

    @Test
    void aSchemaMayOutgrowAClassFileConstant() throws IOException {
        String constants = IntStream.range(0, 1500)
                .mapToObj(n -> "A_RATHER_LONG_NAME_FOR_ONE_OF_THE_MANY_AIRPORTS_" + n)
                .collect(Collectors.joining(","));

        Javac javac = javac("large")
                .source(
                        "Tools",
                        "interface Tools { enum Airport {" + constants + "} @Tool @ReadOnly void fly(Airport to); }")
                .compiles();

        assertThat(javac.wrapper("BelayTools")).hasSizeGreaterThan(65_535);
    }

    @Test
    void namesThatCollideInTheWrapperStillCompile() throws IOException {
        Javac javac = javac("collisions").source("Tools", """
                interface Tools {
                    record Task(String id) {}
                    record Duration(int days) {}
                    @Tool @Idempotent Task a(Task target, Duration values, String schema, Attempt effect);
                    @Tool(name = "a-b") @ReadOnly void b(String attempt);
                    @Tool(name = "a_b") @ReadOnly void b(String attempt, Attempt a);
                    @Tool(name = "class") @ReadOnly void definitions();
                }
                """).compiles();

        assertThat(javac.wrapper("BelayTools")).contains(" b(String attempt)", " b_(String attempt)");
    }

    @Test
    void isRegisteredForJavacAndAsIsolatingForGradle() throws IOException {
        assertThat(resource("services/javax.annotation.processing.Processor"))
                .isEqualTo(BelayProcessor.class.getName());
        assertThat(resource("gradle/incremental.annotation.processors"))
                .isEqualTo(BelayProcessor.class.getName() + ",isolating");
    }

    private static String resource(String name) throws IOException {
        return Files.readString(Path.of("src/main/resources/META-INF", name)).strip();
    }

    @SupportedAnnotationTypes("dev.langchain4j.agent.tool.Tool")
    private static final class WritesBase extends AbstractProcessor {
        private boolean written;

        @Override
        public SourceVersion getSupportedSourceVersion() {
            return SourceVersion.latestSupported();
        }

        @Override
        public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
            if (!written) {
                written = true;
                try (Writer out =
                        processingEnv.getFiler().createSourceFile("shop.Base").openWriter()) {
                    out.write("""
                            package shop;
                            class Base {
                                static final String NAME = "look_up";
                                @dev.langchain4j.agent.tool.Tool @dev.belay.annotations.SideEffect void close(String id) {}
                            }
                            """);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            return false;
        }
    }
}
