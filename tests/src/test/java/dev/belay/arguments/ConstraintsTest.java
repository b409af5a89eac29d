package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.Payload;
import jakarta.validation.Valid;
import jakarta.validation.Validation;
import jakarta.validation.ValidatorFactory;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import jakarta.validation.constraintvalidation.SupportedValidationTarget;
import jakarta.validation.constraintvalidation.ValidationTarget;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.validator.HibernateValidator;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConstraintsTest {
    @Retention(RetentionPolicy.RUNTIME)
    @Constraint(validatedBy = Known.Check.class)
    @interface Known {
        String message() default "is not known";

        Class<?>[] groups() default {};

        Class<? extends Payload>[] payload() default {};

        /** Quotes its input in a template, as careless validators do. */
        class Check implements ConstraintValidator<Known, String> {
            @Override
            public boolean isValid(String value, ConstraintValidatorContext context) {
                if ("crash".equals(value)) {
                    throw new AssertionError("pw=tulip7");
                }
                context.disableDefaultConstraintViolation();
                context.buildConstraintViolationWithTemplate("does not know " + value)
                        .addConstraintViolation();
                return "known".equals(value);
            }
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Constraint(validatedBy = Ascending.Check.class)
    @interface Ascending {
        String message() default "from must be before to";

        Class<?>[] groups() default {};

        Class<? extends Payload>[] payload() default {};

        @SupportedValidationTarget(ValidationTarget.PARAMETERS)
        class Check implements ConstraintValidator<Ascending, Object[]> {
            @Override
            public boolean isValid(Object[] values, ConstraintValidatorContext context) {
                return values[0] != null && values[1] != null && (int) values[0] < (int) values[1];
            }
        }
    }

    record Line(
            @JsonProperty("item") @NotBlank String sku,
            @Positive int count) {}

    record Order(@Size(max = 2) List<Line> lines, Map<String, Optional<Line>> spares) {}

    record Cascading(List<@Valid Line> lines, @Valid Line first, Order order) {}

    record Holder(List<@Valid Line> lines) {}

    record Count(
            @com.fasterxml.jackson.annotation.JsonValue @Positive
            int value) {}

    record Stay(int from, int to) {
        Stay {
            if (from < 0) {
                throw new IllegalStateException("pw=tulip7");
            }
        }

        @AssertTrue(message = "from must be before to")
        boolean isInOrder() {
            return from < to;
        }
    }

    record Login(
            String user,
            @Sensitive @Known String password,
            @Sensitive @Nullable Map<String, @Positive Integer> codes) {}

    static class Tools {
        @Tool
        @ReadOnly
        void order(
                @NotBlank String customer,
                @DecimalMin("0.01") @DecimalMax(value = "100", inclusive = false) BigDecimal amount,
                Order order) {}

        @Tool
        @ReadOnly
        void cascade(@Valid Cascading all) {}

        @Tool
        @ReadOnly
        void onlyValid(List<@Valid Line> values) {}

        @Tool
        @ReadOnly
        void onlyElements(List<@Positive Integer> values) {}

        @Tool
        @ReadOnly
        void onlyOptional(Optional<@Positive Integer> values) {}

        @Tool
        @ReadOnly
        void onlyDeep(Map<String, List<@Valid Line>> values) {}

        @Tool
        @ReadOnly
        void onlyInRecord(Holder values) {}

        @Tool
        @ReadOnly
        void onlyArray(Line[] values) {}

        @Tool
        @ReadOnly
        void onlyWrapped(Set<Count> values) {}

        @Tool
        @ReadOnly
        void pause(@org.hibernate.validator.constraints.time.DurationMin(minutes = 5) java.time.Duration time) {}

        @Tool
        @ReadOnly
        void look(@Known String name) {}

        @Tool
        @ReadOnly
        void code(@Pattern(regexp = "[A-Z]{2}\\d{3}") String code) {}

        @Tool
        @ReadOnly
        @Ascending
        void range(int from, int to) {}

        @Tool
        @ReadOnly
        void stay(List<Stay> stays) {}

        @Tool
        @SideEffect(approval = true)
        void enter(@Sensitive @Max(9999) int pin, List<Login> logins) {}
    }

    @AutoClose
    private static final Calls calls = new Calls(new Tools());

    @Test
    void everyProblemIsListedAtOnce() {
        String arguments = """
                {"customer": " ", "amount": "0", "gift": true,
                 "order": {"lines": [{"item": "a", "count": 1.5}, {"item": "", "count": 1}, {"count": 0}]}}""";
        assertThat(calls.refusal("order", arguments)).isEqualTo("""
                The arguments are invalid:
                - gift: is unknown; the names are customer, amount, order
                - order.lines[0].count: must be a whole number from -2147483648 to 2147483647, with no separators
                - order.lines[2].item: is required, and must be a string
                - order.spares: is required, and must be an object
                - amount: must be greater than or equal to 0.01
                - customer: must not be blank
                - order.lines: size must be between 0 and 2
                - order.lines[1].item: must not be blank
                - order.lines[2].count: must be greater than 0""");
    }

    @Test
    void nestedConstraintsHoldWithAndWithoutValid() {
        String bad = "{'item':'a','count':0}";
        assertThat(calls.problems(
                        "cascade",
                        "{'all':{'lines':[%s],'first':%s,'order':{'lines':[%s],'spares':{'k':%s}}}}"
                                .formatted(bad, bad, bad, bad)))
                .containsExactly(
                        "all.first.count: must be greater than 0",
                        "all.lines[0].count: must be greater than 0",
                        "all.order.lines[0].count: must be greater than 0",
                        "all.order.spares.k.count: must be greater than 0");
    }

    @ParameterizedTest
    @org.junit.jupiter.params.provider.CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            onlyValid    | [{'item':'a','count':0}]           | values[0].count
            onlyElements | [1,0]                              | values[1]
            onlyOptional | 0                                  | values
            onlyDeep     | {'k':[{'item':'a','count':0}]}     | values.k[0].count
            onlyInRecord | {'lines':[{'item':'a','count':0}]} | values.lines[0].count
            onlyArray    | [{'item':'a','count':0}]           | values[0].count
            onlyWrapped  | [0]                                | values[]
            """)
    void aConstraintInsideAContainerIsEnoughToBeChecked(String tool, String values, String path) {
        assertThat(calls.problems(tool, "{'values':" + values + "}"))
                .singleElement()
                .asString()
                .startsWith(path + ": must be greater than 0");
    }

    @Test
    void messagesAreInEnglishInAnyLocale() {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr-TR"));
        try {
            assertThat(calls.problems("order", "{'customer':'a','amount':100,'order':{'lines':[],'spares':{}}}"))
                    .containsExactly("amount: must be less than 100");
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void aDurationsBoundIsWordedWithoutAnExpressionLanguage() {
        assertThat(calls.problems("pause", "{'time':'PT1M'}"))
                .containsExactly("time: must be longer than or equal to 5 minutes");
    }

    @Test
    void aPatternIsQuotedAsItWasDeclared() {
        assertThat(calls.problems("code", "{'code':'x'}")).containsExactly("code: must match \"[A-Z]{2}\\d{3}\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"${6*7}", "#{6*7}", "{jakarta.validation.constraints.NotNull.message}", "{message}", "{"})
    void theCallersTextIsNeverATemplate(String text) {
        assertThat(calls.problems("look", "{'name':'" + text + "'}")).containsExactly("name: does not know " + text);
    }

    @Test
    void theApplicationsValidatorIsUsed() throws Exception {
        try (ValidatorFactory factory = Validation.byProvider(HibernateValidator.class)
                        .configure()
                        .messageInterpolator(
                                new ParameterMessageInterpolator(
                                        Set.of(), Locale.GERMAN, context -> Locale.GERMAN, false) {
                                    @Override
                                    public String interpolate(String template, Context context) {
                                        return interpolate(template, context, Locale.GERMAN);
                                    }
                                })
                        .buildValidatorFactory();
                Calls own = new Calls(new Tools(), builder -> builder.validator(factory.getValidator()))) {
            assertThat(own.refusal("code", "{'code':'x'}")).contains("code: muss mit");
            assertThat(own.problems("look", "{'name':'{message}'}")).containsExactly("name: does not know {message}");
        }
    }

    @Test
    void aConstraintAcrossValuesIsCheckedOnceTheyAreSound() {
        assertThat(calls.problems("range", "{'from':2,'to':1}")).containsExactly("arguments: from must be before to");
        assertThat(calls.problems("range", "{'from':2}"))
                .singleElement()
                .asString()
                .startsWith("to: is required");
        assertThat(calls.problems("stay", "{'stays':[{'from':2},{'from':2,'to':1}]}"))
                .hasSize(2)
                .last()
                .isEqualTo("stays[1].inOrder: from must be before to");
    }

    @Test
    void whatAConstructorOrValidatorThrowsIsNotRepeated() {
        assertThat(calls.problems("stay", "{'stays':[{'from':0,'to':1},{'from':-1,'to':1}]}"))
                .containsExactly("stays[1]: is not a value that its type accepts");
        assertThat(calls.refusal("look", "{'name':'crash'}"))
                .contains("a validator failed")
                .doesNotContain("tulip7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'pin':'tulip7','logins':[]}",
                "{'pin':tulip7}",
                "{'pin':1,'logins':[{'user':'u','password':'tulip7'}]}",
                "{'pin':1,'logins':[{'user':'u','password':'known','codes':{'tulip7':0}}]}",
                "{'pin':1,'logins':[{'user':'u','password':'known','codes':{'tulip7':'x'}}]}",
                "{'pin':1,'logins':[{'user':'u','password':'known','codes':{'tulip7':1,'tulip7':1}}]}",
                "{'pin':1,'logins':[{'user':'u','password':'known','codes':'{`tulip7`:1,`tulip7`:1}'}]}"
            })
    void aSensitiveValueIsNeverEchoed(String arguments) {
        assertThat(calls.refusal("enter", arguments)).doesNotContain("tulip7");
    }

    @Test
    void operatorsSeeSensitiveValuesMaskedAtAnyDepth() {
        assertThat(calls.operation("enter", "{'pin':1234,'logins':[{'user':'u','password':'known','codes':{'a':1}}]}")
                        .arguments())
                .contains(Calls.json("{'pin':'***','logins':[{'user':'u','password':'***','codes':'***'}]}"));
    }
}
