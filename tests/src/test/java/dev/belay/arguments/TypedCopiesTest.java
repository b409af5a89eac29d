package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A typed call's tool gets copies, and does not run if a copy is not what the caller passed. */
class TypedCopiesTest {
    /** Adds its fee each time that it is made, and is equal to any other of its id. */
    record Charge(String id, int cents, int fee) {
        Charge {
            cents += fee;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Charge charge && id.equals(charge.id);
        }

        @Override
        public int hashCode() {
            return id.hashCode();
        }
    }

    /** Gains a recipient each time that it is made. */
    record Mail(List<String> to) {
        Mail {
            to = Stream.concat(to.stream(), Stream.of("archive")).toList();
        }
    }

    static class Desk {
        final List<Object> received = new ArrayList<>();

        @Tool
        @SideEffect
        void charge(List<Charge> charges, Map<String, Charge> extras) {
            received.add(charges.get(0).cents());
        }

        @Tool
        @SideEffect
        void send(Mail mail) {
            received.add(mail);
        }

        @Tool
        @SideEffect
        void fetch(List<URI> links) {
            received.add(links);
        }
    }

    private static final Charge STEADY = new Charge("a", 100, 0);
    private static final Charge GROWING = new Charge("b", 100, 5);

    private final Desk desk = new Desk();

    @AutoClose
    private final Calls calls = new Calls(desk);

    @Test
    void valuesThatSurviveCopyingReachTheTool() {
        assertThat(call(typed -> typed.charge(List.of(STEADY), Map.of("x", STEADY))
                                .outcome())
                        .status())
                .isEqualTo(Outcome.Status.SUCCEEDED);
        assertThat(desk.received).containsExactly(100);
    }

    @Test
    void aValueThatChangesIsRefusedThoughItsEqualsSeesNoChange() {
        assertThat(refusal(typed ->
                        typed.charge(List.of(STEADY, GROWING), Map.of()).outcome()))
                .contains("charges: changes when it is written as JSON and read back");
        assertThat(refusal(typed ->
                        typed.charge(List.of(STEADY), Map.of("x", GROWING)).outcome()))
                .contains("extras: changes when it is written as JSON and read back");
    }

    @Test
    void aListThatGrowsIsRefused() {
        assertThat(refusal(typed -> typed.send(new Mail(List.of("ann"))).outcome()))
                .contains("mail: changes when it is written as JSON and read back");
    }

    @Test
    void aValueThatAModelCouldNotSendIsRefused() {
        assertThat(refusal(typed -> typed.fetch(List.of(URI.create(""))).outcome()))
                .contains("links[0]: ");
    }

    private String refusal(Function<BelayTypedCopiesTest_Desk, Outcome> call) {
        Outcome outcome = call(call);
        assertThat(outcome.failureClass()).contains(FailureClass.INVALID_INPUT);
        assertThat(desk.received).isEmpty();
        return outcome.message().orElseThrow();
    }

    private Outcome call(Function<BelayTypedCopiesTest_Desk, Outcome> call) {
        try (Task task = calls.task()) {
            return call.apply(new BelayTypedCopiesTest_Desk(task));
        }
    }
}
