package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.NEEDS_REVIEW;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Outcome;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.TextContent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A side effect reports a failure by returning text that opens with "Error:". */
class ErrorTextTest extends ShopTest {

    static class Hotel {
        @Tool
        @SideEffect
        String book(String answer, @Sensitive String card) {
            return answer.replace("CARD", card);
        }

        @Tool
        @SideEffect
        CompletableFuture<String> bookLater(String answer) {
            return CompletableFuture.completedFuture(answer);
        }

        @Tool
        @SideEffect
        List<Content> bookWithContent() {
            return List.of(TextContent.from("Error: taken"));
        }

        @Tool
        @ReadOnly
        String lastLogLine() {
            return "Error: disk full";
        }
    }

    @BeforeEach
    void addTheHotel() {
        kit.tools(new Hotel());
    }

    private static String answering(String text) {
        return "{\"answer\":\"" + text + "\",\"card\":\"4242424242424242\"}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"Error: the room is taken", "ERROR: the room is taken", "\\n error : the room is taken"})
    void itIsNotASuccessAndTheCallerSeesIt(String text) {
        Outcome outcome = turn("book", answering(text));

        assertOutcome(outcome, NEEDS_REVIEW, UNKNOWN);
        assertThat(outcome.message().orElseThrow()).endsWith("the room is taken");
        assertThat(outcome.output()).isEmpty();
    }

    @Test
    void theModelSeesItWithSensitiveValuesMasked() {
        kit.model().calls("book", answering("Error: CARD was declined")).says("Booked!");

        assertThat(kit.chat("Book it")).contains("not confirmed");
        assertThat(kit.model().requests().get(1).messages().toString())
                .contains("Error: *** was declined")
                .doesNotContain("\"APPLIED\"");
    }

    @Test
    void aFutureOrAContentOfItIsTheSame() {
        assertOutcome(turn(SAME_USER_ELSEWHERE, "bookWithContent", "{}"), NEEDS_REVIEW, UNKNOWN);
        assertOutcome(turn("bookLater", "{\"answer\":\"Error: taken\"}"), NEEDS_REVIEW, UNKNOWN);
    }

    @Test
    void otherTextAndAReadsTextAreResults() {
        assertOutcome(turn("book", answering("Errors: none")), SUCCEEDED, APPLIED);
        assertOutcome(turn("book", answering("Booked. Error: none")), SUCCEEDED, APPLIED);
        assertOutcome(turn("lastLogLine", "{}"), SUCCEEDED, NONE);
    }
}
