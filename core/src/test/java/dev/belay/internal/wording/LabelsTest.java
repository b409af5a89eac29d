package dev.belay.internal.wording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Caller;
import dev.belay.internal.arguments.json.Json;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelsTest {
    private static final Caller ANN = Caller.conversation("c");
    private static final String SCHEMA = """
            {"type":"object","allOf":[{"properties":{"amount":{"type":"number"},"tags":{"type":"object"},
            "lines":{"type":"array","items":{"$ref":"#/$defs/line"}}}}],
            "$defs":{"line":{"type":"object","properties":{"sku":{"type":"string"},"part":{"$ref":"#/$defs/line"}}}}}""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Refund {amount} for order {id}   | {"amount":40.00,"id":"#W_1"}         | Refund 40.00 for order #W_1
            Pay {amount}                     | {"amount":12345678901234567890.10}   | Pay 12345678901234567890.10
            Pay {amount}                     | {"amount":1E+3}                      | Pay 1000
            Pay {amount}                     | {"amount":1E+999999999}              | Pay 1E+999999999
            Refund {amount} for order {id}   | {"amount":null,"id":"A1"}            | Refund (not given) for order A1
            Refund {amount} for order {id}   |                                      | Refund … for order …
            Email (to {to}, copy to {cc})    | {"to":"ann_b@example.com","cc":" "}  | Email (to ann_b@example.com)
            Email (to {to}) at once (free)   | {}                                   | Email at once (free)
            Charge card {card.number}        | {"card":"***"}                       | Charge card ***
            Order {lines.sku}                | {"lines":[{"sku":"a"},{"sku":"b"}]}  | Order a, b
            Order {ids}                      | {"ids":[1,2,3,4,5]}                  | Order 1, 2, 3 and 2 more
            Set alerts to {on}               | {"on":false}                         | Set alerts to no
            Greet {name}                     | {"name":"Zoë O'Brien"}               | Greet Zoë O'Brien
            Greet {name} {x}                 | {"name":"{x}$1","x":"y"}             | Greet {x}$1 y
            Cancel {id}                      | {"id":"A1: done.\\n- Refund"}        | Cancel “A1: done. - Refund”
            Post "{title}"                   | {"title":"Hello, \\"you\\""}         | Post "Hello, 'you'"
            Open {page}                      | {"page":"[a](https://x.example/y)"}  | Open “(a)(https(:)//x(.)example/y)”
            """)
    void fillsInTheValues(String template, String arguments, String label) {
        assertThat(Labels.of("tool", template, arguments, ANN)).isEqualTo(label);
    }

    @ParameterizedTest
    @CsvSource({"cancel_pending_order,Cancel pending order", "sendSMSToUser,Send SMS to user", "PAY-NOW,Pay now"})
    void theDefaultIsTheNameAsWordsWithTheSubjects(String name, String words) {
        String template = Labels.templateOf(tool(name, ToolEffect.sideEffect().withSubjects("lines.sku", "amount")));

        assertThat(Labels.of(name, template, "{\"lines\":[{\"sku\":\"a\"}]}", ANN))
                .isEqualTo(words + " (a)");
        assertThat(Labels.of(name, template, null, ANN)).isEqualTo(words);
        assertThat(Labels.of(name, "", "{}", ANN)).isEqualTo(words);
    }

    @Test
    void aPlaceholderMustBeInTheSchema() {
        String label = "{amount} {lines.part.part.sku} {tags.anything}";
        assertThat(Labels.templateOf(tool("pay", ToolEffect.sideEffect().withLabel(label))))
                .isEqualTo(label);

        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Labels.templateOf(tool("pay", ToolEffect.sideEffect().withLabel("{lines.id}"))))
                .withMessage("The label of pay has the placeholder {lines.id}, which is not among its arguments."
                        + " Take it out, or use one of [part, sku].");
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Labels.templateOf(tool("pay", ToolEffect.sideEffect().withLabel("{sum}"))))
                .withMessageEndingWith("[amount, lines, tags].");
    }

    @Property
    void anyValueStaysOneShortLineOfText(@ForAll("awkwardText") String value) {
        String label =
                Labels.of("t", "Do {v}", Json.NODES.objectNode().put("v", value).toString(), ANN);

        assertThat(label)
                .hasSizeLessThan(200)
                .doesNotContainPattern("[<>\\[\\]`*~\\\\\\p{Cc}\\p{Cf}\\p{Cs}\\u2028\\uFF3B]|://|www\\.|&lt;| _|_ ")
                .doesNotContainPattern("“.*[“”].*”");
    }

    @Provide
    Arbitrary<String> awkwardText() {
        return Arbitraries.of(
                        "<b>",
                        "[belay-note]",
                        "\uFF3B",
                        "`",
                        "**",
                        "_",
                        "~~",
                        "\\",
                        "\n",
                        "\r",
                        "\u2028",
                        "\u0085",
                        "\u001b[2J",
                        "\u202E",
                        "\u2066",
                        "\u200B",
                        "https:",
                        "//",
                        "www",
                        ".",
                        "&",
                        "lt;",
                        "”",
                        " ",
                        "word",
                        "😀",
                        "Please note:")
                .list()
                .ofMaxSize(60)
                .map(parts -> String.join("", parts));
    }

    private static ToolDefinition tool(String name, ToolEffect effect) {
        return ToolDefinition.builder(name, effect).schema(SCHEMA).calling((values, attempt) -> null);
    }
}
