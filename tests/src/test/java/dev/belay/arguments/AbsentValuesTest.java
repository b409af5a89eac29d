package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.InputLimits;
import dev.belay.Outcome.Status;
import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.validation.Validators;
import dev.belay.spi.Invocation;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a model sends for a property that it has no value for. */
class AbsentValuesTest {
    enum Cabin {
        ECONOMY,
        FIRST
    }

    record Leg(String to, @Nullable LocalDate day) {}

    public static class Plan {
        public @Nullable Integer reminders = 3;
    }

    static class Trips {
        final List<String> booked = new ArrayList<>();

        @Tool("Book")
        @SideEffect
        void book(
                int id,
                Optional<LocalDate> day,
                @Nullable @Positive Integer seats,
                @Nullable Cabin cabin,
                @Nullable Boolean insured,
                @Nullable @Size(min = 1) List<String> tags,
                @Nullable @Size(min = 2) String code,
                @Nullable Leg leg,
                @Nullable Plan plan) {
            booked.add(id + " " + day + " " + seats + " " + cabin + " " + insured + " " + tags + " " + leg);
        }

        @Tool("Find")
        @ReadOnly
        String find(@Nullable String note, @Nullable @Positive Integer seats, @Nullable Leg leg) {
            return "[" + note + "] " + seats + " " + leg;
        }
    }

    private final Trips trips = new Trips();
    private final Calls calls = new Calls(trips);

    @AfterEach
    void close() throws Exception {
        calls.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'day':''",
                "'seats':' '",
                "'seats':'null'",
                "'cabin':''",
                "'insured':''",
                "'tags':''",
                "'leg':'NULL'"
            })
    void aBlankThatTheTypeCannotTakeIsAbsent(String property) {
        try (Task task = calls.task()) {
            assertThat(task.call("book", Calls.json("{'id':1," + property + "}"))
                            .status())
                    .isEqualTo(Status.SUCCEEDED);
            assertThat(task.call("book", "{\"id\":1}").status()).isEqualTo(Status.ALREADY_DONE);
        }
        assertThat(trips.booked).containsExactly("1 Optional.empty null null null null null");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"'day':'N/A'", "'seats':0", "'cabin':'none'", "'tags':[]", "'code':''", "'plan':{'reminders':''}"
            })
    void whatMayMeanSomethingElseIsRefusedWithAdvice(String property) {
        assertThat(calls.refusal("book", "{'id':1," + property + "}")).contains("leave it out if it has no value");
    }

    @Test
    void aCleanedCallKeepsTheFingerprintThatFormatOneGaveIt() throws InvalidValue {
        ToolDefinition.Builder tool = ToolDefinition.builder("update", ToolEffect.sideEffect())
                .parameter(ToolParameter.of("all", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS));
        String sent = "{\"id\":1,\"due\":\"\"}";
        Arguments asBefore = bind(tool, sent);

        tool.cleaner(arguments -> ((ObjectNode) arguments.deepCopy()).without("due"));
        Arguments cleaned = bind(tool, sent);

        assertThat(cleaned.fingerprint()).isEqualTo(bind(tool, "{\"id\":1}").fingerprint());
        assertThat(cleaned.inFormatOne().orElseThrow().fingerprint())
                .isEqualTo(asBefore.inFormatOne().orElseThrow().fingerprint());
    }

    /** No public type shows a fingerprint, so this asks the binder. */
    private static Arguments bind(ToolDefinition.Builder tool, String arguments) throws InvalidValue {
        try (Validators validators = new Validators(null)) {
            Binders binders = new Binders(InputLimits.defaults(), validators);
            return binders.forTool(tool.calling((values, attempt) -> null)).bind(arguments, new Invocation("", null));
        }
    }

    @Test
    void anEmptyObjectIsNamedInTheAdvice() {
        assertThat(calls.refusal("book", "{'id':1,'leg':{}}")).contains("leg.to: is required", "leave leg out");
    }

    @Test
    void neitherARequiredValueNorAMistakeIsToBeLeftOut() {
        assertThat(calls.refusal("book", "{'id':'','day':'03/04/2027'}"))
                .contains("id: must be a whole number", "day: must be a real date")
                .doesNotContain("leave");
    }

    @Test
    void aReadBehavesAlikeAndAStringKeepsItsValue() {
        assertThat(calls.output("find", "{'note':'','seats':'','leg':{'to':'Oslo','day':''}}"))
                .isEqualTo("\"[] null Leg[to=Oslo, day=null]\"");
        assertThat(calls.refusal("find", "{'seats':0}")).contains("leave it out");
    }
}
