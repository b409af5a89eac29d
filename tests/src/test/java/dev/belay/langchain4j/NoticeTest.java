package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.ToolFailure;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** What the user reads at the end of a turn. */
class NoticeTest extends Fixture {
    static class Mail {
        @Tool("Send an email")
        @SideEffect
        void sendEmail(String topic, String to) {
            if (to.startsWith("bob")) {
                throw ToolFailure.rejected("The mailbox is full");
            }
        }
    }

    @Test
    void twoEmailsCanBeToldApartAndTheStepsThatHappenedAreNamed() {
        open(builder -> builder.tools(new Mail()));
        model.calls(
                        call("pay", B1),
                        call("sendEmail", "{\"topic\":\"Paid\",\"to\":\"ann@example.com\"}"),
                        call("sendEmail", "{\"topic\":\"Paid\",\"to\":\"bob@example.com\"}"))
                .says("All sent.");

        assertThat(assistant().build().blocking("Pay, and tell both")).isEqualTo("""
                All sent.

                Please note:
                - Pay: done.
                - Send email (To: ann@example.com): done.
                - Send email (To: bob@example.com): this request did not go through.""");
    }

    @Test
    void theNoticeIsInTheCallersLanguage() {
        model.calls("refund", B1).says("Erstattet.");
        Caller caller = Caller.conversation("c-1").withLocale(Locale.GERMANY);

        assertThat(assistant().caller(() -> caller).build().blocking("Bitte erstatten"))
                .contains("Bitte beachten Sie:", "Die Freigabe steht noch aus")
                .endsWith(theOne(OperationState.AWAITING_APPROVAL).reference() + ".");
    }

    @Test
    void aKnownDoubtIsRepeatedOnlyWhenTheUserAsksAboutIt() {
        Style.Assistant assistant = assistant().build();
        shop.loseReplies();
        model.calls("pay", B1).says("Hm.");
        assertThat(assistant.blocking("Pay B1")).contains("not confirmed");
        String check =
                "{\"operation_id\":\"" + theOne(OperationState.NEEDS_REVIEW).id() + "\"}";

        model.calls("check_operation", check)
                .calls("clear", "{\"cart\":\"C1\"}")
                .says("Cleared.");
        assertThat(assistant.blocking("Clear my cart")).isEqualTo("Cleared.");

        model.calls("check_operation", check).says("It is paid.");
        assertThat(assistant.blocking("And my payment?")).contains("- Pay: not confirmed.");

        model.calls("check_operation", check).calls("pay", B1).says("It is paid.");
        assertThat(assistant.blocking("Pay it again")).contains("not confirmed");
    }

    private Operation theOne(OperationState state) {
        return belay.operations().list(state).get(0);
    }
}
