package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.annotations.ReadOnly;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.Validation;
import jakarta.validation.ValidatorFactory;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;
import java.io.BufferedReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.validator.HibernateValidator;
import org.hibernate.validator.HibernateValidatorConfiguration;
import org.hibernate.validator.cfg.ConstraintMapping;
import org.hibernate.validator.cfg.defs.NotBlankDef;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Hibernate Validator starts only for tools that have constraints. So each class here has one at most. */
class ValidatorStartTest {
    private static final String BLANK = "{\"orders\":[{\"id\":\" \"}]}";

    record Order(String id) {}

    record CheckedOrder(@NotBlank String id) {}

    static class Unconstrained {
        @Tool("Count orders")
        @ReadOnly
        public int count(List<Order> orders) {
            return orders.size();
        }
    }

    static class InAnArgument {
        @Tool("Count orders")
        @ReadOnly
        public int count(List<CheckedOrder> orders) {
            return orders.size();
        }
    }

    static class Repeated {
        @Tool("Count orders")
        @ReadOnly
        public int count(@Size(min = 2) @Size(max = 5) List<Order> orders) {
            return orders.size();
        }
    }

    static class InAnOverride extends Unconstrained {
        @Override
        public int count(@Size(min = 2) List<Order> orders) {
            return orders.size();
        }
    }

    static class WithinTheResult {
        @Tool("List the orders' ids")
        @ReadOnly
        public List<@NotBlank String> count(List<Order> orders) {
            return orders.stream().map(Order::id).toList();
        }
    }

    static class OnAVoidMethod extends Unconstrained {
        @NotBlank
        public void reset() {}
    }

    static class BuiltWhileItsClassLoads {
        static final Outcome OUTCOME = countBlankOrders(Belay.builder().tools(new BuiltWhileItsClassLoads()));

        @Tool("Count orders")
        @ReadOnly
        public int count(@Size(min = 2) List<Order> orders) {
            return orders.size();
        }
    }

    static Stream<Object> singleConstraints() {
        return Stream.of(new InAnArgument(), new Repeated(), new InAnOverride(), new WithinTheResult());
    }

    @ParameterizedTest
    @MethodSource("singleConstraints")
    void aToolsOnlyConstraintIsCheckedWhereverItIs(Object tools) {
        assertThat(countBlankOrders(Belay.builder().tools(tools)).message().orElseThrow())
                .contains("must");
    }

    @Test
    void aConstraintThatCannotWorkStopsStartUp() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder().tools(new OnAVoidMethod()).build())
                .withMessageContaining("reset");
    }

    @Test
    void aToolsClassMayBuildBelayInItsStaticInitializer() {
        assertThat(BuiltWhileItsClassLoads.OUTCOME.message().orElseThrow()).contains("size must be");
    }

    @Test
    void theApplicationsValidatorMayHaveConstraintsThatNoAnnotationShows() {
        HibernateValidatorConfiguration configuration =
                Validation.byProvider(HibernateValidator.class).configure();
        ConstraintMapping mapping = configuration.createConstraintMapping();
        mapping.type(Order.class).field("id").constraint(new NotBlankDef());
        try (ValidatorFactory factory = configuration
                .addMapping(mapping)
                .messageInterpolator(new ParameterMessageInterpolator())
                .buildValidatorFactory()) {
            Belay.Builder builder = Belay.builder().tools(new Unconstrained()).validator(factory.getValidator());

            assertThat(countBlankOrders(builder).message().orElseThrow()).contains("orders[0].id");
        }
    }

    @Test
    void toolsWithNoConstraintsStartNoValidator() throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-verbose:class",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ValidatorStartTest.class.getName())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
            List<String> lines = output.lines()
                    .filter(line -> line.contains("SUCCEEDED") || line.contains("ValidatorFactoryImpl"))
                    .toList();

            assertThat(lines).singleElement().asString().contains("SUCCEEDED");
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    public static void main(String[] arguments) {
        System.out.println(
                countBlankOrders(Belay.builder().tools(new Unconstrained())).status());
    }

    private static Outcome countBlankOrders(Belay.Builder builder) {
        try (Belay belay = builder.build()) {
            return belay.run(Caller.conversation("c"), task -> task.call("count", BLANK));
        }
    }
}
