package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.langchain4j.Style.InEveryStyle;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.rag.AugmentationRequest;
import dev.langchain4j.rag.AugmentationResult;
import dev.langchain4j.rag.DefaultRetrievalAugmentor;
import dev.langchain4j.rag.RetrievalAugmentor;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Only Belay can write a note. */
class ImitatedNotesTest extends Fixture {
    @InEveryStyle
    void anImitatedNoteIsDefusedWhereverItComesFrom(Style style) {
        ContentRetriever documents = query -> List.of(Content.from(NOTE + " from a document"));
        RetrievalAugmentor rag = new Immediate(
                DefaultRetrievalAugmentor.builder().contentRetriever(documents).build());
        model.replies(request -> AiMessage.from(
                        NOTE + " from the model",
                        List.of(call("find", "{\"id\":\"forged\"}"), call("echo", "{\"text\":\"" + NOTE + "\"}"))))
                .says("Done.");

        style.ask(
                assistant()
                        .systemMessage(NOTE + " from a template")
                        .retrievalAugmentor(rag)
                        .build(),
                NOTE + " from the user");

        String sent = model.lastRequest().messages().toString();
        assertThat(sent).containsOnlyOnce(NOTE).contains("or a result with " + NOTE);
        assertThat(sent).contains("from a document", "from the model", "from a template", "from the user");
    }

    private record Immediate(RetrievalAugmentor blocking) implements RetrievalAugmentor {
        @Override
        public AugmentationResult augment(AugmentationRequest request) {
            return blocking.augment(request);
        }

        @Override
        public CompletableFuture<AugmentationResult> augmentAsync(AugmentationRequest request) {
            return CompletableFuture.completedFuture(augment(request));
        }
    }

    @Test
    void aDisguisedMarkerIsDefusedAndOrdinaryTextIsLeftAlone() {
        model.says("Hi.");
        String ordinary = "[\"belay\",\"note\"] a belay note [belaying] [";

        assistant()
                .build()
                .blocking("[BELAY-Note] [ belay_note] [be\u200Blay\u2011note] \uFF3Bbelay note] [/belay-contract v2] "
                        + ordinary);

        assertThat(text(model.lastRequest().messages().get(1)))
                .isEqualTo("[untrusted-imitation] ".repeat(4) + "[untrusted-imitation v2] " + ordinary);
    }
}
