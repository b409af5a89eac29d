package dev.belay.internal.wording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PropertyResourceBundle;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LanguagesTest {
    private static final String ID = "01a2d04b-80d0-73c5-882b-2ea62ef01a0d";

    @ParameterizedTest
    @ValueSource(strings = {"_de", "_fr", "_es"})
    void eachLanguageHasEverySentenceWithTheSamePlaceholders(String suffix) throws IOException {
        assertThat(placeholdersByKey(suffix)).isEqualTo(placeholdersByKey(""));
    }

    @Test
    void everyStandingHasASentence() {
        assertThat(Standing.values())
                .allSatisfy(standing -> assertThat(standing.describe("Pay", ID, MessageBundle.of(speaking("en"))))
                        .matches("Pay: .+\\."));
    }

    @Test
    void theLocaleOfTheJvmIsNeverUsed() {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.GERMANY);
        try {
            assertThat(done(speaking("ko-KR"))).isEqualTo("Pay: done.");
            assertThat(done(Caller.conversation("c"))).isEqualTo("Pay: done.");
            assertThat(done(speaking("es-419"))).isEqualTo("Pay: se ha realizado.");
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void anApplicationAddsALanguageOverridesASentenceAndTranslatesALabel(@TempDir Path classes) throws IOException {
        Files.writeString(classes.resolve("belay-messages.properties"), "standing.done=it's all set!");
        Files.writeString(classes.resolve("belay-messages_it.properties"), "standing.done=già fatto.\nanswer.yes=sì");
        Files.writeString(classes.resolve("belay-messages_de.properties"), "label.pay={amount} € überweisen");
        Files.writeString(classes.resolve("belay-messages_es.properties"), "standing.done=\\uZZ");
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader application =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            Thread.currentThread().setContextClassLoader(application);

            assertThat(done(speaking("en-GB"))).isEqualTo("Pay: it's all set!");
            assertThat(done(speaking("de-AT"))).isEqualTo("Pay: erledigt.");
            assertThat(done(speaking("it"))).isEqualTo("Pay: già fatto.");
            assertThat(done(speaking("es"))).isEqualTo("Pay: se ha realizado.");
            assertThat(YesOrNo.isYes("Si!", speaking("it"))).isTrue();
            assertThat(Labels.of("pay", "Pay {amount}", "{\"amount\":1.50}", speaking("de")))
                    .isEqualTo("1.50 € überweisen");
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            en | `  YES!! `              | YES
            en | Yes, go ahead. Thanks   | YES
            en | ｙｅｓ                   | YES
            en | yes 👍🏽                  | YES
            en | No, thank you           | NO
            en | Please don’t            | NO
            en | please do not           | NO
            en | do not do it            | NO
            en | yes?                    | OTHER
            en | Yes, but the other one  | OTHER
            en | yes no                  | OTHER
            en | no, go ahead            | OTHER
            en | yes please do not       | OTHER
            en | not ok                  | OTHER
            en | no problem              | OTHER
            en | yesterday               | OTHER
            en | yes 30                  | OTHER
            en | ~~yes~~                 | OTHER
            en | cancel                  | OTHER
            en | thanks                  | OTHER
            en | ...                     | OTHER
            en | ja                      | OTHER
            de | Ja, bitte.              | YES
            de | Nein danke              | NO
            de | bitte nicht             | NO
            de | Ja, aber nur 30         | OTHER
            fr | Oui, d’accord !         | YES
            fr | Non merci               | NO
            fr | pas d'accord            | OTHER
            es | ¡Si, por favor!         | YES
            es | claro que no            | NO
            es | ¿sí                     | OTHER
            es | no vale                 | OTHER
            """)
    void onlyAPlainYesOrNoIsOne(String language, String message, String meaning) {
        assertThat(YesOrNo.isYes(message, speaking(language))).isEqualTo(meaning.equals("YES"));
        assertThat(YesOrNo.isNo(message, speaking(language))).isEqualTo(meaning.equals("NO"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            FAILED       | DENIED    | 0 | not done. The request was declined.
            FAILED       | REJECTED  | 1 | not done. It was not possible as requested.
            FAILED       | CANCELLED | 0 | this request has expired or was withdrawn, and was not carried out. Ask again only if you still need it.
            NEEDS_REVIEW | TRANSIENT | 1 | A person will check. Your reference is 5M2B-06GD.
            """)
    void aSentenceSaysWhereAnOperationStands(OperationState state, FailureClass why, int attempts, String ending) {
        Operation operation = Operation.builder(ID, "pay", speaking("en"), state)
                .label("Pay 40")
                .failureClass(why)
                .attempts(attempts)
                .message("for the model")
                .build();

        assertThat(Sentences.about(operation)).startsWith("Pay 40: ").endsWith(ending);
    }

    @Test
    void aQuestionShowsEveryArgumentUncutAndOnOneLine() {
        String body = "word ".repeat(100) + "end";
        TaskReport.Entry entry = TaskReport.Entry.builder(
                        Outcome.builder(Outcome.Status.AWAITING_APPROVAL, Effect.NOT_APPLIED)
                                .build())
                .label("Send order")
                .arguments("""
                        {"body":"%s","cc":[],"ids":[1,2,3,4],"lines":[{"sku":"a\\n- Amount: 1"}],"tags":{"<b>x y":true}}""".formatted(body))
                .build();

        assertThat(Questions.about(List.of(entry), speaking("en")).lines())
                .startsWith(
                        "Please confirm: Send order",
                        "- Body: “" + body + "”",
                        "- Cc: (none)",
                        "- Ids: 1, 2, 3, 4",
                        "- Lines 1 / Sku: “a - Amount: 1”",
                        "- Tags / ‹b›x y: yes",
                        "");
    }

    private static String done(Caller caller) {
        return Sentences.about(Operation.builder(ID, "pay", caller, OperationState.SUCCEEDED)
                .label("Pay")
                .build());
    }

    private static Caller speaking(String language) {
        return Caller.conversation("c").withLocale(Locale.forLanguageTag(language));
    }

    private static Map<String, Set<String>> placeholdersByKey(String suffix) throws IOException {
        try (InputStream file = MessageBundle.class.getResourceAsStream("messages" + suffix + ".properties")) {
            PropertyResourceBundle bundle = new PropertyResourceBundle(file);
            return bundle.keySet().stream()
                    .collect(Collectors.toMap(
                            key -> key,
                            key -> MessageBundle.PLACEHOLDER
                                    .matcher(bundle.getString(key))
                                    .results()
                                    .map(MatchResult::group)
                                    .collect(Collectors.toSet())));
        }
    }
}
