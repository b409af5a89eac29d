package dev.belay.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.OperationState;
import dev.belay.samples.support.Payment;
import dev.belay.samples.support.PaymentService;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Of 200 payments, 20 lose their reply and 20 commit late, after the turn has ended. All is counted at the service. */
class TwoHundredPaymentsTest {
    private static final Pattern DONE = Pattern.compile("\\bstatus: (SUCCEEDED|ALREADY_DONE)");
    private static final Pattern FAILED = Pattern.compile("status: (FAILED|TOOL_UNAVAILABLE|NOT_APPLIED)");

    @RegisterExtension
    final BelayExtension kit = new BelayExtension();

    @ParameterizedTest(name = "{0}, reworded: {1}")
    @CsvSource({
        "payWithKey,        false, 200",
        "payWithKey,        true,  200",
        "payWithReconciler, false, 200",
        "payWithReconciler, true,  200",
        "payWithNeither,    false, 160",
        "payWithNeither,    true,  160"
    })
    void noneIsMadeTwiceOrCalledFailed(String tool, boolean rewords, int confirmed) {
        try (PaymentService service =
                tool.equals("payWithKey") ? PaymentService.honouringKeys() : PaymentService.ignoringKeys()) {
            kit.tools(new RewordablePayments(service.client()));
            List<Payer> payers = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                switch (i % 10) {
                    case 3 -> service.paying().loseReply();
                    case 8 -> service.paying().commitLate();
                    default -> {}
                }
                Payer payer = new Payer(tool, "B" + i, rewords);
                payers.add(payer);
                payer.takeTurn();
                service.commitLate();
                // Half of the late commits have been found by recovery when the user asks again.
                if (i % 20 == 8) {
                    kit.recoverAfter(Duration.ofMinutes(1));
                }
                if (!payer.wasTold(DONE)) {
                    payer.takeTurn();
                }
            }
            kit.recoverAfter(Duration.ofMinutes(1));

            assertThat(service.payments())
                    .extracting(Payment::reference)
                    .isEqualTo(payers.stream().map(payer -> payer.bill).toList());
            assertThat(payers).filteredOn(payer -> payer.wasTold(FAILED)).isEmpty();
            assertThat(kit.belay().operations().list(OperationState.SUCCEEDED)).hasSize(confirmed);
            assertThat(kit.belay().operations().list(OperationState.NEEDS_REVIEW))
                    .hasSize(200 - confirmed);
            if (tool.equals("payWithKey")) {
                assertThat(payers).allMatch(payer -> payer.wasTold(DONE));
            } else {
                assertThat(payers).filteredOn(payer -> payer.sent > 1).hasSizeGreaterThanOrEqualTo(20);
            }
        }
    }

    /** A conversation whose model sends its payment up to three times a turn, until a note says that it is done. */
    private final class Payer {
        private final String tool;
        private final String bill;
        private final boolean rewords;
        private final ScriptedModel model = new ScriptedModel().alwaysReplies(this::reply);
        private final Assistant assistant;
        private int sent;
        private int allowed;

        Payer(String tool, String bill, boolean rewords) {
            this.tool = tool;
            this.bill = bill;
            this.rewords = rewords;
            this.assistant = Assistant.of(kit.belay(), model, bill);
        }

        void takeTurn() {
            allowed = sent + 3;
            assertThat(assistant.chat("Pay " + bill)).doesNotContain("not done");
        }

        boolean wasTold(Pattern status) {
            return model.lastRequest().messages().stream()
                    .anyMatch(message -> message instanceof UserMessage note
                            && status.matcher(note.singleText()).find());
        }

        private AiMessage reply(ChatRequest unused) {
            if (wasTold(DONE) || sent == allowed) {
                return AiMessage.from("That is all I can do.");
            }
            sent++;
            String memo = rewords ? "Payment, try " + sent : "Payment";
            return AiMessage.from(ScriptedModel.call(
                    tool, "{\"bill\":\"%s\",\"amount\":\"12.50\",\"memo\":\"%s\"}".formatted(bill, memo)));
        }

        @Override
        public String toString() {
            return bill;
        }
    }
}
